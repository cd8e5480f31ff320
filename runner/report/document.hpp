// What a report says, apart from how it looks.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/table.hpp"

namespace molrun::report {

// One bar of a bar chart.
struct Bar {
  std::string label;
  double value = 0;
};

// How far a result can be trusted, from best to worst. A `note` is a fact that is neither good nor bad.
enum class Trust { note, good, caution, poor };

// One conclusion in words, such as which part of a model can be believed.
struct Finding {
  std::string topic;
  Trust trust = Trust::note;
  std::string text;
};

// One titled part of a report. Any of its fields may be empty. Its files are named relative to the page.
struct Section {
  std::string title;
  std::string note;
  Table table;
  std::vector<Bar> bars;
  std::string unit;               // of the bars
  std::string code;               // shown exactly as it is
  std::string structure;          // a PDB or mmCIF file with pLDDTs, for a plain 3D view
  std::string view;               // a JSON file for an interactive view; see views.hpp
  Strings pictures;               // SVG or PNG files
  Strings links;                  // for each row, the page that its first cell links to, if any; not stored
  std::vector<Finding> findings;  // shown at the top of the report, and not in the section
  bool is_result = false;         // a workload's section that the terminal shows too, and not only the page
  bool is_detail = false;         // on the page it is folded away at first; not stored
};

// A whole report, which is rendered as text for the terminal or as an HTML page.
struct Document {
  std::string title;
  std::string subtitle;
  std::string status;
  std::string headline;
  std::vector<Section> sections;
  std::map<std::string, std::string> files;  // the contents of pictures and views that are not on the disk
};

// The findings of all sections. Of several on one topic, only the first counts.
std::vector<Finding> findings_of(const Document& document);

std::string name_of(Trust trust);

// Of the columns from `first` on.
void drop_empty_columns(Table& table, std::size_t first);

// Makes the section's files relative to a page in the folder above `folder`.
void move_into(const std::string& folder, Section& section);

}  // namespace molrun::report
