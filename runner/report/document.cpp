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

void move_into(const std::string& folder, Section& section) {
  for (std::string& picture : section.pictures) picture = fs::path(folder) / picture;
  for (std::string* file : {&section.structure, &section.view}) {
    if (!file->empty()) *file = fs::path(folder) / *file;
  }
}

}  // namespace molrun::report
