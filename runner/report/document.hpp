// What a report says, apart from how it looks.
#pragma once

#include <string>
#include <vector>

#include "support/table.hpp"

namespace molrun::report {

// One bar of a bar chart.
struct Bar {
  std::string label;
  double value = 0;
};

// One titled part of a report. Any of its fields may be empty.
struct Section {
  std::string title;
  std::string note;
  Table table;
  std::vector<Bar> bars;
  std::string unit;        // of the bars
  std::string code;        // shown exactly as it is
  std::string structure;   // a PDB or mmCIF file with pLDDTs, for a 3D view; relative to the page
  Strings pictures;        // SVG or PNG files, relative to the page
  Strings links;           // for each row, the page that its first cell links to, if any; not stored
  bool is_result = false;  // a workload's section that the terminal shows too, and not only the page
};

// A whole report, which is rendered as text for the terminal or as an HTML page.
struct Document {
  std::string title;
  std::string subtitle;
  std::string status;
  std::string headline;
  std::vector<Section> sections;
};

}  // namespace molrun::report
