#include "report/analyses/analysis_report.hpp"

#include "analysis/parallel.hpp"
#include "report/document_json.hpp"
#include "report/html.hpp"

namespace molrun::report {
namespace {

constexpr int summary_format = 1;
constexpr int files_at_once = 4;

}  // namespace

void save(const AnalysisReport& report, const fs::path& folder) {
  // Each file waits for the disk, which can take longer than the analysis did. So several wait at once.
  analysis::parallel_for(files_at_once, report.files.size(), [&](std::size_t i) {
    const auto& [name, content] = *std::next(report.files.begin(), static_cast<std::ptrdiff_t>(i));
    std::visit([path = folder / name](const auto& text) { write_file(path, text); }, content);
  });
  const Document& document = report.document;
  write_file(folder / "report.html", render_html(document, folder));
  write_file(folder / "summary.json", dump({{"format", summary_format},
                                            {"headline", document.headline},
                                            {"metrics", report.metrics},
                                            {"sections", document.sections}}));
}

AnalysisReport load_summary(const fs::path& folder) {
  const fs::path file = folder / "summary.json";
  try {
    const Json json = Json::parse(read_file(file));
    return {.document = {.headline = json.at("headline"), .sections = json.at("sections")},
            .metrics = json.at("metrics").get<Values>()};
  } catch (const Json::exception& error) {
    fail(Fault::work, file.string() + " is damaged: " + error.what(), "repeat the analysis");
  }
}

}  // namespace molrun::report
