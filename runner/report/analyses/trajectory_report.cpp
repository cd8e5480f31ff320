#include "report/analyses/trajectory_report.hpp"

#include <fmt/core.h>

#include "analysis/trajectory/time_series.hpp"
#include "report/analyses/simulation_reading.hpp"
#include "report/csv.hpp"
#include "report/plot.hpp"
#include "report/views.hpp"

namespace molrun::report {
namespace {

TextSource csv_source(analysis::LongTable table) {
  return [table = std::move(table)](const TextVisitor& write) {
    std::string text;
    append_csv_row(text, table.header);
    table.rows([&](const Strings& row) {
      append_csv_row(text, row);
      if (text.size() > 1U << 16U) write(std::exchange(text, {}));
    });
    write(text);
  };
}

void add_measure(const analysis::MeasureResults& measure, AnalysisReport& report) {
  report.metrics.insert(measure.metrics.begin(), measure.metrics.end());
  report.storage.push_back(measure.storage);
  for (const auto& [name, content] : measure.files) {
    if (const auto* table = std::get_if<Table>(&content)) {
      report.files[name] = render_csv(*table);
    } else if (const auto* long_table = std::get_if<analysis::LongTable>(&content)) {
      report.files[name] = csv_source(*long_table);
    } else {
      report.files[name] = std::get<TextSource>(content);
    }
  }
  Section section{.title = measure.section.title, .table = measure.section.table};
  for (const auto& [name, plot] : measure.section.plots) {
    if (const auto* lines = std::get_if<analysis::LinePlot>(&plot)) {
      add_plot(name, *lines, section, report);
    } else {
      report.files[section.pictures.emplace_back(name + ".svg")] =
          render_svg(std::get<analysis::HeatMap>(plot));
    }
  }
  if (measure.section.film) report.files[section.view = "film.json"] = film_view(*measure.section.film);
  report.document.sections.push_back(std::move(section));
}

}  // namespace

AnalysisReport trajectory_report(const analysis::TrajectoryResult& result) {
  const analysis::FramesRead& frames = result.frames;
  const auto count = static_cast<std::int64_t>(frames.count);
  AnalysisReport report{.document = {.headline = fmt::format("{}, from {} to {} ps", count_of(count, "frame"),
                                                             analysis::format_ps(frames.first_time),
                                                             analysis::format_ps(frames.last_time))},
                        .metrics = {{"frames", count}}};
  if (!frames.warnings.empty()) {
    report.document.sections.push_back({.title = "Warnings", .code = join(frames.warnings, "\n")});
  }
  for (const analysis::MeasureResults& measure : result.measures) add_measure(measure, report);
  report.document.sections.push_back({.findings = motion_findings(result, report.metrics)});
  return report;
}

}  // namespace molrun::report
