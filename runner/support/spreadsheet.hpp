// Reading a table that a spreadsheet saved as text: CSV with commas, semicolons or tabs.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "support/text.hpp"

namespace molrun {
inline namespace support {

// One row of a CSV or tab-separated file: its cells, and its line number for error messages.
struct SpreadsheetRow {
  std::size_t line = 0;  // on which the row ends, counted from 1
  Strings cells;         // without quotes or surrounding space; empty cells at the end are left out
};

// Visits each row that is not empty. The separator is the one that splits the most rows. Fails, with the
// line, on a misplaced quote. Lines end with \n or \r\n. `name` is for the error message.
void for_each_row(std::string_view text, const std::string& name,
                  const std::function<void(const SpreadsheetRow&)>& visit);

}  // namespace support
}  // namespace molrun
