#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace molrun::report {
namespace {

std::string indented(const std::string& text) {
  if (text.empty()) return "";
  return "  " + join(split(printable(text.substr(0, text.find_last_not_of('\n') + 1)), '\n'), "\n  ") + "\n";
}

std::string render_findings(const Document& document) {
  Table table;
  for (const auto& [topic, trust, text] : findings_of(document)) {
    table.rows.push_back({name_of(trust), join({topic, text}, ". ")});
  }
  return table.rows.empty() ? "" : "\n" + render_table(table, "  ");
}

std::string render_section(const Section& section) {
  // The note of a section that is only a view or plots is about those.
  const bool is_for_page = section.table.rows.empty() && (!section.view.empty() || !section.pictures.empty());
  if (section.title.empty() || is_for_page) return "";
  Table bars;
  for (const Bar& bar : section.bars) {
    bars.rows.push_back({bar.label, fmt::format("{} {}", bar.value, section.unit)});
  }
  return "\n" + printable(section.title) + "\n" + indented(section.note) + render_table(section.table, "  ") +
         render_table(bars, "  ") + indented(section.code);
}

}  // namespace

std::string render_table(const Table& table, const std::string& indent) {
  std::vector<Strings> rows = table.rows;
  if (!table.header.empty()) rows.insert(rows.begin(), table.header);
  std::vector<std::size_t> widths;
  for (Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = replace_all(printable(row[i]), "\n", " ");
      widths[i] = std::max(widths[i], width_of(row[i]));
    }
  }
  std::string text;
  for (const Strings& row : rows) {
    std::string line = indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line.append(row[i]).append(widths[i] - width_of(row[i]) + 2, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string render_text(const Document& document) {
  std::string text = document.title + (document.status.empty() ? "" : ": " + document.status) + "\n";
  for (const std::string& line : {document.subtitle, document.headline}) {
    text += line.empty() ? "" : line + "\n";
  }
  text = printable(text) + render_findings(document);
  for (const Section& section : document.sections) text += render_section(section);
  return text;
}

}  // namespace molrun::report
