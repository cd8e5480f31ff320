// A table for spreadsheets.
#pragma once

#include "report/document.hpp"

namespace molrun::report {

inline std::string render_csv(const Table& table) {
  std::vector<Strings> rows = table.rows;
  rows.insert(rows.begin(), table.header);
  std::string text;
  for (Strings& row : rows) {
    for (std::string& cell : row) {
      // A spreadsheet would take it for a formula.
      const bool is_formula = cell.find_first_of("=+-@\t\r") == 0 && cell.size() > 1 && !parse_number(cell);
      if (is_formula) cell.insert(0, "'");
      cell = csv_field(cell);
    }
    text += join(row, ",") + "\n";
  }
  return text;
}

}  // namespace molrun::report
