#include "report/analyses/analysis_report.hpp"

#include <numeric>

#include "analysis/parallel.hpp"
#include "report/document_json.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"

namespace molrun::analysis {

MOLRUN_JSON(Series, x, y)
MOLRUN_JSON(LinePlot, x_label, y_label, series)

}  // namespace molrun::analysis

namespace molrun::report {
namespace {

constexpr int summary_format = 1;
constexpr int files_at_once = 4;
constexpr std::size_t most_curve_points = 300;

// The means of runs of points. Those of an outline come in pairs, a low and a high one, which stay together.
analysis::Series thinned(const analysis::Series& series) {
  const std::size_t count = series.x.size();
  const bool is_outline = count > 1 && series.x[0] == series.x[1];
  const std::size_t unit = is_outline ? 2 : 1;
  const std::size_t run = unit * (1 + count / unit / most_curve_points);
  analysis::Series means;
  for (std::size_t first = 0; first < count; first += run) {
    const auto mean = [&](const std::vector<double>& values) {
      const auto part = std::span(values).subspan(first, std::min(run, count - first));
      return std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(part.size());
    };
    means.x.push_back(mean(series.x));
    means.y.push_back(mean(series.y));
  }
  return means;
}

}  // namespace

void add_plot(const std::string& name, const analysis::LinePlot& plot, Section& section,
              AnalysisReport& report) {
  report.files[section.pictures.emplace_back(name + ".svg")] = render_svg(plot);
  if (plot.series.size() == 1) {
    report.curves[name] = {plot.x_label, plot.y_label, {thinned(plot.series.front())}};
  }
}

Document with_files(const AnalysisReport& report) {
  Document document = report.document;
  for (const auto& [name, content] : report.files) {
    if (const auto* text = std::get_if<std::string>(&content)) document.files[name] = *text;
  }
  return document;
}

void save(const AnalysisReport& report, const fs::path& folder) {
  // Each file waits for the disk, which can take longer than the analysis did. So several wait at once.
  analysis::parallel_for(files_at_once, report.files.size(), [&](std::size_t i) {
    const auto& [name, content] = *std::next(report.files.begin(), static_cast<std::ptrdiff_t>(i));
    std::visit([path = folder / name](const auto& text) { write_file(path, text); }, content);
  });
  const Document& document = report.document;
  write_file(folder / "report.html", render_html(document, folder));
  // The details say how the results were computed. Without them, the summary is the same on every machine.
  std::vector<Section> sections = document.sections;
  std::erase_if(sections, [](const Section& section) { return section.is_detail; });
  write_file(folder / "summary.json", dump({{"format", summary_format},
                                            {"headline", document.headline},
                                            {"metrics", report.metrics},
                                            {"sections", sections},
                                            {"curves", report.curves}}));
}

AnalysisReport load_summary(const fs::path& folder) {
  const fs::path file = folder / "summary.json";
  try {
    const Json json = Json::parse(read_file(file));
    return {.document = {.headline = json.at("headline"), .sections = json.at("sections")},
            .metrics = json.at("metrics").get<Values>(),
            .curves = json.value("curves", decltype(AnalysisReport::curves){})};
  } catch (const Json::exception& error) {
    fail(Fault::work, file.string() + " is damaged: " + error.what(), "repeat the analysis");
  }
}

}  // namespace molrun::report
