#include "classes/class_tables.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "report/numbers.hpp"
#include "run_report/metric_plots.hpp"
#include "run_report/scaling.hpp"
#include "support/time.hpp"

namespace molrun::classes {
namespace {

constexpr std::size_t most_columns = 5;  // of metrics on the page; the spreadsheet has all

// A run of a student's, or a point of one.
struct Entry {
  const Standing* standing = nullptr;
  const execution::Record* record = nullptr;  // null for a student who has no run
  std::string result;
  Values metrics;
};

std::string result_of(const execution::Record& record) {
  if (record.status != execution::Status::succeeded) return why_unfinished(record);
  const std::string advice = run_report::scaling_of(record).value_or(run_report::Scaling{}).advice;
  return advice.empty() ? record.headline : advice;
}

void add_entries(const Standing& standing, const execution::Record& record, std::vector<Entry>& entries) {
  entries.push_back({&standing, &record, result_of(record), record.metrics});
  if (record.status != execution::Status::succeeded) return;
  for (const execution::PointRecord& point : record.points) {
    entries.push_back({&standing, &record, "with " + run_report::label_of(point.values), point.metrics});
  }
}

Strings metrics_of(const std::vector<Entry>& entries) {
  Values all;
  for (const Entry& entry : entries) all.insert(entry.metrics.begin(), entry.metrics.end());
  return keys_of(all);
}

Strings most_varied_metrics(const std::vector<Entry>& entries) {
  std::multimap<std::size_t, std::string, std::greater<>> by_variety;
  for (const std::string& name : metrics_of(entries)) {
    std::set<double> values;
    for (const Entry& entry : entries) {
      if (const auto value = number_in(entry.metrics, name)) values.insert(*value);
    }
    if (!values.empty() && !name.ends_with("_error")) by_variety.emplace(values.size(), name);
  }
  Strings names;
  for (const auto& [variety, name] : by_variety) names.push_back(name);
  names.resize(std::min(names.size(), most_columns));
  return names;
}

std::vector<Entry> all_entries(const std::vector<Standing>& standings) {
  std::vector<Entry> entries;
  for (const Standing& standing : standings) {
    if (standing.runs.empty()) entries.push_back({&standing, nullptr, standing.detail});
    std::map<std::string, const execution::Record*> latest;
    for (const execution::Record& run : standing.runs) latest.try_emplace(run.recipe.name, &run);
    for (const auto& [recipe, run] : latest) {
      if (standing.hand_ins.contains(recipe)) add_entries(standing, standing.hand_ins.at(recipe), entries);
      if (run->status != execution::Status::succeeded) add_entries(standing, *run, entries);
    }
  }
  return entries;
}

}  // namespace

report::Section hand_ins_section(const std::vector<Standing>& standings, const std::string& recipe,
                                 const fs::path& page_folder) {
  std::vector<Entry> entries;
  for (const Standing& standing : standings) {
    if (standing.hand_ins.contains(recipe)) add_entries(standing, standing.hand_ins.at(recipe), entries);
  }
  const Strings names = most_varied_metrics(entries);
  report::Section section{.title = "Handed in: " + recipe, .table = {.header = {"student", "result"}}};
  append(section.table.header, names);
  for (const Entry& entry : entries) {
    Strings& row = section.table.rows.emplace_back(Strings{entry.standing->student, entry.result});
    for (const std::string& name : names) {
      row.push_back(entry.metrics.contains(name) ? report::for_display(entry.metrics.at(name)) : "");
    }
    section.links.push_back(link_to_report(*entry.record, page_folder));
  }
  return section;
}

Table results_table(const std::vector<Standing>& standings) {
  const std::vector<Entry> entries = all_entries(standings);
  const Strings names = metrics_of(entries);
  Table table{.header = {"student", "recipe", "status", "runs", "run", "started", "result"}};
  for (const std::string& name : names) {
    table.header.push_back(is_one_of(name, table.header) ? "metric." + name : name);
  }
  for (const auto& [standing, record, result, metrics] : entries) {
    Strings& row =
        table.rows.emplace_back(Strings{standing->student, "", "not started", "0", "", "", result});
    if (record != nullptr) {
      const auto runs = std::ranges::count(standing->runs, record->recipe.name,
                                           [](const execution::Record& run) { return run.recipe.name; });
      row = {standing->student,
             record->recipe.name,
             to_text(record->status),
             std::to_string(runs),
             record->id,
             record->started,
             result};
    }
    for (const std::string& name : names) row.push_back(text_in(metrics, name));
  }
  return table;
}

Table marks_table(const std::vector<Standing>& standings) {
  const Strings recipes = recipes_handed_in(standings);
  Table table{.header = {"student", "mark", "comment", "state", "runs", "hand-ins", "last error"}};
  for (const std::string& recipe : recipes) {
    append(table.header, {recipe + " result", recipe + " ended", recipe + " report"});
  }
  for (const Standing& standing : standings) {
    Strings& row = table.rows.emplace_back(Strings{
        standing.student, "", "", standing.hand_ins.empty() ? name_of(standing.activity) : "handed in",
        std::to_string(standing.runs.size()), std::to_string(standing.hand_ins.size()),
        standing.activity == Activity::stuck ? standing.detail : ""});
    for (const std::string& recipe : recipes) {
      const auto found = standing.hand_ins.find(recipe);
      const execution::Record* run = found == standing.hand_ins.end() ? nullptr : &found->second;
      append(row,
             run == nullptr ? Strings(3) : Strings{result_of(*run), local_time(run->ended), run->folder});
    }
  }
  return table;
}

Strings recipes_handed_in(const std::vector<Standing>& standings) {
  std::set<std::string> all;
  for (const Standing& standing : standings) {
    for (const auto& hand_in : standing.hand_ins) all.insert(hand_in.first);
  }
  return {all.begin(), all.end()};
}

std::string link_to_report(const execution::Record& run, const fs::path& page_folder) {
  return is_present(run.folder) ? run.folder.lexically_relative(page_folder) : "";
}

std::string name_of(Activity activity) {
  return std::array{"not started", "working", "stuck", "finished"}.at(static_cast<std::size_t>(activity));
}

}  // namespace molrun::classes
