// What a report says, apart from how it looks.
#pragma once

#include <string>
#include <vector>

#include "support/text.hpp"

namespace molrun {

struct Table {
  Strings header;  // without one, each row is a label and its value
  std::vector<Strings> rows;
};

struct Bar {
  std::string label;
  double value = 0;
};

// Every part may be empty.
struct Section {
  std::string title;
  std::string note;
  Table table;
  std::vector<Bar> bars;
  std::string unit;       // of the bars
  std::string code;       // shown exactly as it is
  std::string structure;  // a PDB or mmCIF file with pLDDTs, for a 3D view; from the folder of the page
  Strings pictures;       // SVG or PNG files, from the folder of the page
  Strings links;          // for each row, a page that its first cell leads to, if any. No record holds them.
};

struct Document {
  std::string title;
  std::string subtitle;
  std::string status;
  std::string headline;
  std::vector<Section> sections;
};

}  // namespace molrun
