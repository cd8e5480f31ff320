// The methods paragraph of a run, with its references.
#pragma once

#include "execution/record.hpp"

namespace molrun::run_report {

// What a paper needs to say of a run.
struct Methods {
  std::string paragraph;
  std::string bibtex;  // of the works that it cites, in that order
};

// A run, or a child run or a point that did some of its work.
struct RunPart {
  std::string label;  // the swept values that set it apart; empty if there are none
  execution::Record record;
};

// Of a sweep, only so many points need be among the parts.
inline constexpr std::size_t most_points_described = 24;

// The run itself comes first.
Methods methods_of(const std::vector<RunPart>& parts);

}  // namespace molrun::run_report
