// What an analysis has to show, and the folder that it goes to.
#pragma once

#include <map>
#include <memory>
#include <variant>

#include "analysis/plots.hpp"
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
  std::map<std::string, analysis::LinePlot>
      curves;  // by name, the plots that can be laid over those of other runs
};

// Adds the plot as the picture NAME.svg of the section. If it has one line, that is also kept as a curve.
void add_plot(const std::string& name, const analysis::LinePlot& plot, Section& section,
              AnalysisReport& report);

// The document with its pictures and views in it, for a page that is not saved beside them.
Document with_files(const AnalysisReport& report);

// Writes the files, report.html, and summary.json with the metrics, sections and curves. The files' sources
// run side by side.
void save(const AnalysisReport& report, const fs::path& folder);

// From summary.json, and so without the files.
AnalysisReport load_summary(const fs::path& folder);

}  // namespace molrun::report
