#include "runs/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "execution/run_folder.hpp"
#include "plan/sweep.hpp"
#include "run_report/metric_plots.hpp"
#include "support/console.hpp"

namespace molrun::runs {
namespace {

constexpr std::size_t most_ranks_shown = 20;

void add_rows_of_point(const execution::Record& sweep, const execution::PointRecord& point, Table& ranking) {
  const execution::RunFolder run(sweep.folder / point.folder);
  if (!run.holds_run() || point.status == execution::Status::queued) return;
  const execution::Record record = run.read();
  const auto section = std::ranges::find(record.sections, plan::ranking_title, &report::Section::title);
  if (section == record.sections.end()) return;
  auto settings = point.values;
  settings.erase("target");
  ranking.header = section->table.header;
  append(ranking.header, keys_of(settings));
  for (Strings row : section->table.rows) {
    row.back() = point.folder / row.back();
    for (const auto& setting : settings) row.push_back(setting.second);
    ranking.rows.push_back(std::move(row));
  }
}

// By the three columns after the name.
Table in_order(Table ranking) {
  std::ranges::stable_sort(ranking.rows, std::greater(), [](const Strings& row) {
    return std::tuple(parse_number(row.at(1)), parse_number(row.at(2)), parse_number(row.at(3)));
  });
  report::drop_empty_columns(ranking, 0);
  return ranking;
}

// For the recipes that give each target a run of its own.
Table ranking_of_points(const execution::Record& sweep) {
  const Strings scores{"ipsae", "iptm", "mean_plddt", "ptm", "neff", "tm_score", "dockq"};
  Table ranking{.header = {"target"}};
  append(ranking.header, scores);
  ranking.header.emplace_back("folder");
  for (const execution::PointRecord& point : sweep.points) {
    if (!point.metrics.contains("mean_plddt")) continue;
    auto settings = point.values;
    settings[""] = settings.extract("target").mapped();
    Strings& row = ranking.rows.emplace_back(Strings{run_report::label_of(settings)});
    for (const std::string& score : scores) row.push_back(text_in(point.metrics, score));
    row.push_back(point.folder);
  }
  return in_order(std::move(ranking));
}

// `models` is a point's folder, or points/N/predictions/JOB. The link leads to the most telling page there
// is.
fs::path link_to_prediction(const fs::path& sweep_folder, const fs::path& models) {
  const fs::path scores = models.parent_path().parent_path() / "scores";
  for (const fs::path& page :
       {models / "report.html", scores / "jobs" / (models.filename().string() + ".html")}) {
    if (is_present(sweep_folder / page)) return page;
  }
  return is_present(sweep_folder / scores / "model.json") ? scores / "report.html" : models;
}

report::Screen screen_from(const execution::Record& sweep, const Table& ranking) {
  if (ranking.rows.empty()) return {};
  const Environment titles{{"ipsae", "ipSAE"}, {"iptm", "ipTM"}, {"mean_plddt", "pLDDT"},
                           {"ptm", "pTM"},     {"neff", "Neff"}, {"tm_score", "TM-score"},
                           {"lddt", "lDDT"},   {"rmsd", "RMSD"}, {"dockq", "DockQ"}};
  report::Screen screen;
  for (const std::string& name : std::span(ranking.header).subspan(1)) {
    screen.columns.push_back(titles.contains(name) ? titles.at(name) : name);
  }
  for (const Strings& row : ranking.rows) {
    const auto cell = [&](const char* column) {
      const auto found = std::ranges::find(ranking.header, column);
      return found == ranking.header.end() ? "" : row.begin()[found - ranking.header.begin()];
    };
    screen.entries.push_back({.name = row.front(),
                              .ipsae = parse_number(cell("ipsae")),
                              .iptm = parse_number(cell("iptm")),
                              .plddt = parse_number(cell("mean_plddt")).value_or(0),
                              .link = link_to_prediction(sweep.folder, cell("folder")),
                              .cells = {row.begin() + 1, row.end()},
                              .clashes = parse_number(cell("clashes")).value_or(0),
                              .agreement = parse_number(cell("agreement"))});
  }
  return screen;
}

}  // namespace

Table ranking_of(const execution::Record& sweep) {
  const std::vector<const plan::Target*> targets = plan::all_targets(sweep.request);
  Table ranking;
  if (targets.empty() || targets.front()->job.empty()) return ranking;
  for (const execution::PointRecord& point : sweep.points) {
    or_warn([&] { add_rows_of_point(sweep, point, ranking); });
  }
  return in_order(std::move(ranking));
}

void add_ranking(execution::Record& sweep) {
  Table ranking = ranking_of(sweep);
  if (ranking.rows.empty()) return;
  const std::size_t done = ranking.rows.size();
  const std::size_t all = plan::all_targets(sweep.request).size() * sweep.points.size() /
                          sweep.request.sweep.front().values.size();
  sweep.headline =
      fmt::format("{} of {} predicted; the first in ranking.csv is {}", done,
                  count_of(static_cast<std::int64_t>(all), "target"), ranking.rows.front().front());
  sweep.sections = {{.title = plan::ranking_title,
                     .note = done > most_ranks_shown
                                 ? fmt::format("The first {}. All are in ranking.csv.", most_ranks_shown)
                                 : "",
                     .table = first_ranks(ranking),
                     .findings = findings_on(sweep, screen_from(sweep, ranking)),
                     .is_result = true}};
}

std::vector<report::Finding> findings_on(const execution::Record& sweep, const report::Screen& screen) {
  std::vector<report::Finding> findings = report::screen_findings(screen);
  const auto lacks_alignment = [](const plan::Target* target) {
    return std::ranges::any_of(target->entities, &plan::Entity::is_single_sequence);
  };
  if (std::ranges::any_of(plan::all_targets(sweep.request), lacks_alignment)) {
    findings.push_back(report::no_alignment_finding());
  }
  return findings;
}

Table first_ranks(Table ranking) {
  ranking.rows.resize(std::min(ranking.rows.size(), most_ranks_shown));
  return ranking;
}

report::Screen screen_of(const execution::Record& sweep) {
  if (!plan::is_batch(sweep.request)) return {};
  const Table ranking = ranking_of(sweep);
  return screen_from(sweep, ranking.rows.empty() ? ranking_of_points(sweep) : ranking);
}

}  // namespace molrun::runs
