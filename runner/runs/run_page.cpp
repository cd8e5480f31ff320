#include "runs/run_page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "execution/run_folder.hpp"
#include "execution/step_records.hpp"
#include "plan/sweep.hpp"
#include "report/analyses/analysis_report.hpp"
#include "report/plot.hpp"
#include "report/views.hpp"
#include "run_report/metric_plots.hpp"
#include "run_report/run_report.hpp"
#include "runs/ranking.hpp"
#include "support/console.hpp"

namespace molrun::runs {
namespace {

constexpr std::size_t most_overlaid = 12;

// A run among several, and its name in a legend.
struct LabelledRun {
  std::string label;
  execution::Record record;
};

std::vector<LabelledRun> finished_points(const execution::Record& sweep, std::size_t most) {
  std::vector<LabelledRun> points;
  for (const execution::PointRecord& point : sweep.points) {
    const execution::RunFolder run(sweep.folder / point.folder);
    if (points.size() == most || point.status != execution::Status::succeeded || !run.holds_run()) continue;
    or_warn([&] { points.push_back({run_report::label_of(point.values), run.read()}); });
  }
  return points;
}

// Before the run's own sections, but after its error.
void put_first(report::Document& document, const execution::Record& record,
               const std::vector<report::Section>& sections) {
  document.sections.insert(document.sections.begin() + (record.error ? 1 : 0), sections.begin(),
                           sections.end());
}

// Before the folded sections at the end.
void put_last(report::Document& document, const report::Section& section) {
  document.sections.insert(std::ranges::find_if(document.sections, &report::Section::is_detail), section);
}

std::map<std::string, analysis::LinePlot> curves_of(const execution::StepRecord& step,
                                                    const fs::path& folder) {
  std::map<std::string, analysis::LinePlot> curves;
  if (!step.tables.empty() && is_present(folder / "summary.json")) {
    or_warn([&] { curves = report::load_summary(folder).curves; });
  }
  return curves;
}

void add_overlays(report::Document& document, const std::vector<LabelledRun>& runs,
                  report::Section& section) {
  std::map<std::string, analysis::LinePlot> plots;
  for (const auto& [label, record] : runs) {
    for (const execution::StepRecord& step : record.steps) {
      for (const auto& [name, curve] : curves_of(step, record.folder / step.name)) {
        if (curve.series.empty() || curve.series[0].x.size() != curve.series[0].y.size()) continue;
        const bool says_what = contains(lower_case(curve.y_label), name.substr(0, 4));
        const std::string y_label = says_what ? curve.y_label : join({name, curve.y_label}, ": ");
        // The pictures are in the order of these keys, with RMSD and RMSF first.
        const std::string key =
            fmt::format("overlays/{}/{}/{}.svg", name.starts_with("rms") ? 0 : 1, step.name, name);
        auto& lines = plots.try_emplace(key, analysis::LinePlot{curve.x_label, y_label}).first->second.series;
        lines.emplace_back(curve.series[0]).label = label;
      }
    }
  }
  for (const auto& [name, plot] : plots) {
    if (plot.series.size() > 1) {
      document.files[section.pictures.emplace_back(name)] = report::render_svg(plot);
    }
  }
}

// For each topic, what the replica that comes off worst has to say.
std::vector<report::Finding> worst_findings(const std::vector<LabelledRun>& replicas) {
  std::vector<report::Finding> worst;
  std::map<std::string, std::vector<std::pair<std::string, report::Finding>>> by_topic;
  Strings topics;
  for (const auto& [label, record] : replicas) {
    for (const report::Finding& finding : findings_of(run_report::result_report(record))) {
      if (!by_topic.contains(finding.topic)) topics.push_back(finding.topic);
      by_topic[finding.topic].emplace_back(label, finding);
    }
  }
  std::erase(topics, "Replicas");  // each one's warning that it is alone
  for (const std::string& topic : topics) {
    const auto& all = by_topic.at(topic);
    const auto trust_of = [](const auto& each) { return each.second.trust; };
    auto [label, finding] = std::ranges::max(all, {}, trust_of);
    const std::string text = finding.text;
    if (std::ranges::count(all, text, [](const auto& each) { return each.second.text; }) <
        std::ssize(replicas)) {
      finding.text =
          fmt::format("In {} of {} runs, such as that with {}: {}",
                      std::ranges::count(all, finding.trust, trust_of), replicas.size(), label, text);
    }
    worst.push_back(finding);
  }
  return worst;
}

// A child run's 3D views and results, for its parent's page.
std::vector<report::Section> highlights_of(const execution::Record& child, const fs::path& folder,
                                           const std::string& label) {
  std::vector<report::Section> sections;
  for (report::Section section : run_report::result_report(child).sections) {
    if (section.view.empty() && !section.is_result) section = {.findings = section.findings};
    if (!section.title.empty()) section.title += " (" + label + ")";
    report::move_into(folder, section);
    section.links.clear();
    sections.push_back(section);
  }
  return sections;
}

void add_points(report::Document& document, const execution::Record& sweep) {
  const bool has_replicas = plan::find_replica_axis(sweep.request) != nullptr;
  const std::vector<LabelledRun> all = finished_points(sweep, has_replicas ? SIZE_MAX : most_overlaid);
  const std::vector<LabelledRun> drawn(
      all.begin(), all.begin() + std::min<std::ptrdiff_t>(std::ssize(all), most_overlaid));
  report::Section overlays{.title = has_replicas ? "The replicas laid over each other"
                                                 : "The points laid over each other"};
  if (sweep.points.size() > most_overlaid) overlays.note = fmt::format("The first {}.", most_overlaid);
  add_overlays(document, drawn, overlays);
  if (!has_replicas || all.empty()) {
    if (!overlays.pictures.empty()) put_last(document, overlays);
    return;
  }
  std::vector<report::Section> sections =
      highlights_of(all[0].record, all[0].record.folder.lexically_relative(sweep.folder), all[0].label);
  for (report::Section& section : sections) section.findings.clear();
  sections.push_back({.findings = worst_findings(all)});
  if (!overlays.pictures.empty()) sections.push_back(overlays);
  put_first(document, sweep, sections);
}

void add_screen(report::Document& document, const execution::Record& sweep, const report::Screen& screen) {
  std::erase_if(document.sections,
                [](const report::Section& section) { return section.title == plan::ranking_title; });
  document.files[report::screen_view_file] = report::screen_view(screen);
  put_first(document, sweep,
            {{.title = plan::ranking_title,
              .table = first_ranks(ranking_of(sweep)),
              .view = report::screen_view_file,
              .findings = findings_on(sweep, screen)}});
  for (report::Section& section : document.sections) section.is_detail |= section.title == "Points";
}

// `label` has the swept values that set this run apart, other than its targets and its seed.
void gather_runs(const execution::Record& record, const std::string& label,
                 std::vector<run_report::RunPart>& parts) {
  execution::for_each_record(record, [&](const execution::Record& each, const fs::path& /*folder*/) {
    parts.push_back({label, each});
    const plan::Axis* replicas = plan::find_replica_axis(each.request);
    std::size_t count = 0;
    for (execution::PointRecord point : each.points) {
      const execution::RunFolder run(each.folder / point.folder);
      if (!run.holds_run() || ++count > run_report::most_points_described) continue;
      point.values.erase("target");
      if (replicas != nullptr) point.values.erase(replicas->name);
      or_warn([&] {
        gather_runs(run.read(), join(words(label + " " + run_report::label_of(point.values)), " "), parts);
      });
    }
  });
}

void add_methods(report::Document& document, const execution::Record& record) {
  const run_report::Methods methods = methods_of_run(record);
  const bool is_whole = record.status == execution::Status::succeeded;
  put_last(document, {.title = is_whole ? "Methods" : "Methods, as far as the run has come",
                      .note = methods.paragraph});
  if (!methods.bibtex.empty()) {
    put_last(document, {.title = "References as BibTeX", .code = methods.bibtex, .is_detail = true});
  }
}

}  // namespace

report::Document page_of(const execution::Record& record) {
  report::Document document = run_report::full_report(record);
  std::vector<report::Section> of_children;
  execution::for_each_record(record, [&](const execution::Record& child, const fs::path& folder) {
    if (!folder.empty()) {
      std::ranges::copy(highlights_of(child, folder, folder), std::back_inserter(of_children));
    }
  });
  put_first(document, record, of_children);
  if (const report::Screen screen = screen_of(record); !screen.entries.empty()) {
    add_screen(document, record, screen);
  } else if (!record.points.empty()) {
    add_points(document, record);
  }
  add_methods(document, record);
  return document;
}

report::Document page_comparing(const std::vector<execution::Record>& records) {
  report::Document document = run_report::comparison_report(records);
  std::vector<LabelledRun> runs;
  for (const execution::Record& record : std::span(records).first(std::min(records.size(), most_overlaid))) {
    runs.push_back({run_report::short_name_of(record, records), record});
  }
  report::Section overlays{.title = "The runs laid over each other"};
  add_overlays(document, runs, overlays);
  if (!overlays.pictures.empty()) document.sections.push_back(overlays);
  return document;
}

run_report::Methods methods_of_run(const execution::Record& record) {
  std::vector<run_report::RunPart> parts;
  gather_runs(record, "", parts);
  return run_report::methods_of(parts);
}

}  // namespace molrun::runs
