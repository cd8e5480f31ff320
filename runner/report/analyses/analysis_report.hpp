// What an analysis has to show, and the folder that it goes to.
#pragma once

#include <map>
#include <memory>
#include <variant>

#include "report/document.hpp"
#include "support/files.hpp"
#include "support/value.hpp"

namespace molrun::report {

// The report of one `molrun analyze` command, with its metrics and the files that --out writes.
struct AnalysisReport {
  Document document;
  Values metrics;  // for a run's record, where the analysis is a step
  std::map<std::string, std::variant<std::string, TextSource>> files;  // tables, and the sections' pictures
  std::vector<std::shared_ptr<const void>> storage;  // owns the data from which long files are written
};

// Writes the files, report.html, and summary.json with the metrics and the sections. The files' sources run
// side by side.
void save(const AnalysisReport& report, const fs::path& folder);

// From summary.json, and so without the files.
AnalysisReport load_summary(const fs::path& folder);

}  // namespace molrun::report
