#include "execution/class_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/time.hpp"

namespace molrun {
namespace {

// A student's work on one recipe.
struct Entry {
  std::string student;
  const Record* record = nullptr;  // the last that succeeded, or else the last
  int runs = 0;
};

std::string why_stuck(const Record& record) {
  if (record.waiting) return record.waiting->text;
  if (record.error) {
    return record.error->message + (record.error->cause.empty() ? "" : ": " + record.error->cause);
  }
  const auto step = std::ranges::find(record.steps, record.status, &StepRecord::status);
  return step != record.steps.end() ? "in step " + step->name : record.headline;
}

Table table_of(const std::vector<Entry>& entries) {
  std::set<std::string> names;
  for (const Entry& entry : entries) {
    for (const auto& metric : entry.record->metrics) names.insert(metric.first);
  }
  Table table{.header = {"student", "recipe", "status", "runs", "run", "started", "result"}};
  table.header.insert(table.header.end(), names.begin(), names.end());
  for (const Entry& entry : entries) {
    const Record& record = *entry.record;
    Strings& row = table.rows.emplace_back(Strings{
        entry.student, record.recipe.name, to_text(record.status), std::to_string(entry.runs), record.id,
        record.started, record.status == Status::succeeded ? record.headline : why_stuck(record)});
    for (const std::string& name : names) row.push_back(text_in(entry.record->metrics, name));
  }
  return table;
}

std::vector<Entry> entries_of(const std::string& student, const std::vector<Record>& records) {
  const auto merit = [](const Record& record) {
    return std::pair(record.status == Status::succeeded, record.started);
  };
  std::map<std::string, Entry> by_recipe;
  for (const Record& record : records) {
    Entry& entry = by_recipe.emplace(record.recipe.name, Entry{student, &record}).first->second;
    if (merit(record) > merit(*entry.record)) entry.record = &record;
    ++entry.runs;
  }
  std::vector<Entry> entries;
  entries.reserve(by_recipe.size());
  for (const auto& [recipe, entry] : by_recipe) entries.push_back(entry);
  return entries;
}

}  // namespace

ClassReport class_report(const std::map<std::string, std::vector<Record>>& by_student) {
  std::vector<Entry> all;
  std::map<std::string, Table> finished;  // by recipe
  Table stuck{.header = {"student", "recipe", "status", "runs", "started", "why"}};
  Strings absent;
  int done = 0;
  for (const auto& [student, records] : by_student) {
    const std::size_t stuck_before = stuck.rows.size();
    for (const Entry& entry : entries_of(student, records)) {
      const Record& record = *all.emplace_back(entry).record;
      if (record.status == Status::succeeded) {
        finished[record.recipe.name].rows.push_back({student, record.headline, record.folder});
      } else {
        stuck.rows.push_back({student, record.recipe.name, to_text(record.status), std::to_string(entry.runs),
                              local_time(record.started), why_stuck(record)});
      }
    }
    if (records.empty()) absent.push_back(student);
    done += static_cast<int>(!records.empty() && stuck.rows.size() == stuck_before);
  }

  ClassReport report{{.title = "Handed in",
                      .subtitle = "as of " + local_time(timestamp()),
                      .headline = fmt::format("{} of {} finished all that they began", done,
                                              count_of(std::ssize(by_student), "student"))}};
  std::vector<Section>& sections = report.document.sections;
  if (!stuck.rows.empty()) sections.push_back({.title = "Not finished", .table = stuck});
  if (!absent.empty()) sections.push_back({.title = "Not started", .note = join(absent, ", ")});
  for (auto& [recipe, table] : finished) {
    table.header = {"student", "result", "report"};
    sections.push_back({.title = "Finished: " + recipe, .table = table});
  }
  report.table = table_of(all);
  for (const std::string& student : absent) {
    report.table.rows.emplace_back(Strings{student, "", "not started", "0"})
        .resize(report.table.header.size());
  }
  return report;
}

}  // namespace molrun
