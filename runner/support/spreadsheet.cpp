#include "support/spreadsheet.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "support/error.hpp"

namespace molrun {
inline namespace support {
namespace {

constexpr std::size_t most_columns = 16'384;  // as in Excel

// libcsv's parser, for one pass over a text.
class CsvParser {
 public:
  explicit CsvParser(char separator) {
    ::csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    ::csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { ::csv_free(&parser_); }

  // Returns the first line of the row that has a misplaced quote, if one has. libcsv gets a line at a time,
  // so that lines can be counted and no exception has to pass through it.
  std::optional<std::size_t> parse(std::string_view text,
                                   const std::function<void(const SpreadsheetRow&)>& visit) {
    std::size_t first_line = 1;
    while (!text.empty()) {
      const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
      text.remove_prefix(line.size());
      ++row_.line;
      if (::csv_parse(&parser_, line.data(), line.size(), add_cell, end_row, this) != line.size() ||
          (text.empty() && ::csv_fini(&parser_, add_cell, end_row, this) != 0)) {
        return first_line;
      }
      if (row_.line == first_line && trim(line).empty()) ++first_line;
      if (!std::exchange(has_row_ended_, false)) continue;
      while (!row_.cells.empty() && row_.cells.back().empty()) row_.cells.pop_back();
      if (!row_.cells.empty()) visit(row_);
      row_.cells.clear();
      first_line = row_.line + 1;
    }
    return std::nullopt;
  }

 private:
  static void add_cell(void* text, std::size_t size, void* self) {
    Strings& cells = static_cast<CsvParser*>(self)->row_.cells;
    const std::string_view cell = trim({static_cast<const char*>(text), size});
    if (cells.size() < most_columns) {
      cells.emplace_back(cell);
    } else {
      cells.back() += cell;  // bounds the memory, and loses no text
    }
  }

  static void end_row(int /*terminator*/, void* self) {
    static_cast<CsvParser*>(self)->has_row_ended_ = true;
  }

  csv_parser parser_{};
  SpreadsheetRow row_;
  bool has_row_ended_ = false;
};

// In a tie the rarer character wins, since a cell's own text is more likely to hold a comma than a tab.
char choose_separator(std::string_view text) {
  const std::string_view sample = text.substr(0, std::size_t{1} << 20U);
  const std::string_view separators = "\t;,";
  return *std::ranges::max_element(separators, {}, [&](char separator) {
    std::size_t split_rows = 0;
    const auto bad_line = CsvParser(separator).parse(
        sample, [&](const SpreadsheetRow& row) { split_rows += row.cells.size() > 1 ? 1U : 0U; });
    return std::pair(bad_line.value_or(sample.size() + 1), split_rows);
  });
}

}  // namespace

void for_each_row(std::string_view text, const std::string& name,
                  const std::function<void(const SpreadsheetRow&)>& visit) {
  if (const auto line = CsvParser(choose_separator(text)).parse(text, visit)) {
    fail(Fault::usage, fmt::format("{}:{}: a quote is misplaced or not closed", name, *line),
         "put quotes around the whole cell, and write a quote inside it twice");
  }
}

}  // namespace support
}  // namespace molrun
