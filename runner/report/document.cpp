#include "report/document.hpp"

#include <algorithm>
#include <array>

#include "support/files.hpp"

namespace molrun::report {

std::vector<Finding> findings_of(const Document& document) {
  std::vector<Finding> all;
  for (const Section& section : document.sections) {
    for (const Finding& finding : section.findings) {
      if (std::ranges::count(all, finding.topic, &Finding::topic) == 0) all.push_back(finding);
    }
  }
  return all;
}

std::string name_of(Trust trust) {
  return std::array{"note", "good", "caution", "poor"}.at(static_cast<std::size_t>(trust));
}

void drop_empty_columns(Table& table, std::size_t first) {
  for (auto column = std::ssize(table.header); column-- > static_cast<std::ptrdiff_t>(first);) {
    if (std::ranges::any_of(table.rows, [&](const Strings& row) { return !row.begin()[column].empty(); })) {
      continue;
    }
    table.header.erase(table.header.begin() + column);
    for (Strings& row : table.rows) row.erase(row.begin() + column);
  }
}

void move_into(const std::string& folder, Section& section) {
  for (std::string& picture : section.pictures) picture = fs::path(folder) / picture;
  for (std::string* file : {&section.structure, &section.view}) {
    if (!file->empty()) *file = fs::path(folder) / *file;
  }
}

}  // namespace molrun::report
