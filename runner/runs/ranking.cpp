#include "runs/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "execution/run_folder.hpp"
#include "plan/sweep.hpp"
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

void remove_empty_columns(Table& table) {
  for (auto column = std::ssize(table.header); column-- > 0;) {
    if (std::ranges::any_of(table.rows, [&](const Strings& row) { return !row.begin()[column].empty(); })) {
      continue;
    }
    table.header.erase(table.header.begin() + column);
    for (Strings& row : table.rows) row.erase(row.begin() + column);
  }
}

}  // namespace

Table ranking_of(const execution::Record& sweep) {
  const std::vector<const plan::Target*> targets = plan::all_targets(sweep.request);
  Table ranking;
  if (targets.empty() || targets.front()->job.empty()) return ranking;
  for (const execution::PointRecord& point : sweep.points) {
    or_warn([&] { add_rows_of_point(sweep, point, ranking); });
  }
  std::ranges::stable_sort(ranking.rows, std::greater(), [](const Strings& row) {
    return std::tuple(parse_number(row.at(1)), parse_number(row.at(2)), parse_number(row.at(3)));
  });
  remove_empty_columns(ranking);
  return ranking;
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
  ranking.rows.resize(std::min(done, most_ranks_shown));
  sweep.sections = {{.title = plan::ranking_title,
                     .note = done > most_ranks_shown
                                 ? fmt::format("The first {}. All are in ranking.csv.", most_ranks_shown)
                                 : "",
                     .table = ranking,
                     .is_result = true}};
}

}  // namespace molrun::runs
