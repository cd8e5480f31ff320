// A table for spreadsheets.
#pragma once

#include "report/document.hpp"

namespace molrun {

inline std::string render_csv(const Table& table) {
  std::vector<Strings> rows = table.rows;
  rows.insert(rows.begin(), table.header);
  std::string text;
  for (Strings& row : rows) {
    for (std::string& cell : row) cell = csv_field(cell);
    text += join(row, ",") + "\n";
  }
  return text;
}

}  // namespace molrun
