// Many predictions ranked against each other, and how their scores are read.
#pragma once

#include <optional>

#include "report/document.hpp"

namespace molrun::report {

// A model with more is not to be trusted. AlphaFold 3 draws its own line there.
inline constexpr std::size_t most_clashes = 100;

// One prediction of a screen, with the scores of its best model.
struct ScreenEntry {
  std::string name;
  std::optional<double> ipsae;
  std::optional<double> iptm;
  double plddt = 0;
  std::string link;  // to its own page or its models, relative to the view's file
  Strings cells;     // for the screen's columns
  double clashes = 0;
  std::optional<double> agreement;  // see agreement_of
};

// All predictions of a screen, the best first.
struct Screen {
  Strings columns;
  std::vector<ScreenEntry> entries;
};

// Whether two chains can be believed to meet as they do in a model. With neither score, that is a `note`.
Trust trust_in_interface(std::optional<double> ipsae, std::optional<double> iptm);

// Of a job's models, the share whose interface is not poor. Nothing unless at least two can be judged.
std::optional<double> agreement_of(const std::vector<Trust>& interfaces);

// That of its interface if it has one, and otherwise that of its pLDDT. It is never good with many clashes,
// or if most models disagree.
Trust trust_in(const ScreenEntry& entry);

// "confident", "uncertain" or "unlikely"
std::string reading_of(const ScreenEntry& entry);

// For predictions that had no alignment, which look surer than they are.
Finding no_alignment_finding();

// The best hit, and how many others can be believed.
std::vector<Finding> screen_findings(const Screen& screen);

}  // namespace molrun::report
