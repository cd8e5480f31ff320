// A table for spreadsheets.
#pragma once

#include "report/document.hpp"

namespace molrun::report {

inline void append_csv_row(std::string& text, const Strings& row) {
  for (const std::string& cell : row) {
    // A spreadsheet would take it for a formula.
    const bool is_formula = cell.find_first_of("=+-@\t\r") == 0 && cell.size() > 1 && !parse_number(cell);
    if (&cell != row.data()) text += ',';
    text += csv_field(is_formula ? "'" + cell : cell);
  }
  text += '\n';
}

inline std::string render_csv(const Table& table) {
  std::string text;
  append_csv_row(text, table.header);
  for (const Strings& row : table.rows) append_csv_row(text, row);
  return text;
}

}  // namespace molrun::report
