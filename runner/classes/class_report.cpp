#include "classes/class_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "classes/hand_in.hpp"
#include "report/csv.hpp"
#include "report/html.hpp"
#include "run_report/scaling.hpp"
#include "support/time.hpp"

namespace molrun::classes {
namespace {

constexpr std::size_t most_columns = 5;  // of metrics on the page; the table has all

// A run of a student's, or a point of one.
struct Entry {
  std::string student;
  const execution::Record* record = nullptr;
  int runs = 0;  // of that recipe
  std::string result;
  Values metrics;
};

std::string why_stuck(const execution::Record& record) {
  if (record.waiting) return record.waiting->text;
  if (record.error) {
    const std::string last_words = split(trim(record.error->excerpt), '\n').back();
    const std::string& cause = record.error->cause.empty() ? last_words : record.error->cause;
    return record.error->message + (cause.empty() ? "" : ": " + cause);
  }
  const auto step =
      std::ranges::find(record.steps, execution::Status::running, &execution::StepRecord::status);
  return step != record.steps.end() ? "in step " + step->name : record.headline;
}

void add_entries(const std::string& student, const execution::Record& record, int runs,
                 std::vector<Entry>& entries) {
  const bool is_done = record.status == execution::Status::succeeded;
  const std::string advice = run_report::scaling_of(record).value_or(run_report::Scaling{}).advice;
  entries.push_back({student, &record, runs,
                     !is_done         ? why_stuck(record)
                     : advice.empty() ? record.headline
                                      : advice,
                     record.metrics});
  for (const execution::PointRecord& point :
       is_done ? record.points : std::vector<execution::PointRecord>{}) {
    Strings values;
    for (const auto& [name, value] : point.values) values.push_back(join({name, value}, "="));
    entries.push_back({student, &record, runs, "with " + join(values, " "), point.metrics});
  }
}

// For each recipe, the last run that succeeded; and the last of all, if it has not.
std::vector<Entry> entries_of(const std::string& student, const std::vector<execution::Record>& records) {
  std::map<std::string, std::vector<const execution::Record*>> by_recipe;
  for (const execution::Record& record : records) by_recipe[record.recipe.name].push_back(&record);
  std::vector<Entry> entries;
  for (auto& [recipe, runs] : by_recipe) {
    std::ranges::sort(runs, std::greater{}, &execution::Record::started);
    const auto success = std::ranges::find(runs, execution::Status::succeeded, &execution::Record::status);
    if (success != runs.end()) add_entries(student, **success, static_cast<int>(runs.size()), entries);
    if (success != runs.begin()) add_entries(student, *runs.front(), static_cast<int>(runs.size()), entries);
  }
  return entries;
}

std::set<std::string> metrics_of(const std::vector<Entry>& entries) {
  std::set<std::string> names;
  for (const Entry& entry : entries) {
    for (const auto& metric : entry.metrics) names.insert(metric.first);
  }
  return names;
}

Table table_of(const std::vector<Entry>& entries) {
  const std::set<std::string> names = metrics_of(entries);
  Table table{.header = {"student", "recipe", "status", "runs", "run", "started", "result"}};
  for (const std::string& name : names) {
    table.header.push_back(is_one_of(name, table.header) ? "metric." + name : name);
  }
  for (const Entry& entry : entries) {
    const execution::Record& record = *entry.record;
    Strings& row =
        table.rows.emplace_back(Strings{entry.student, record.recipe.name, to_text(record.status),
                                        std::to_string(entry.runs), record.id, record.started, entry.result});
    for (const std::string& name : names) row.push_back(text_in(entry.metrics, name));
  }
  return table;
}

Strings links_to(const std::vector<Entry>& entries, const fs::path& page_folder) {
  Strings links;
  for (const Entry& entry : entries) {
    const fs::path page = entry.record->folder;
    links.push_back(is_present(page) ? page.lexically_relative(page_folder) : "");
  }
  return links;
}

Table stuck_table(const std::vector<Entry>& entries) {
  Table table{.header = {"student", "recipe", "status", "runs", "started", "why"}};
  for (const Entry& entry : entries) {
    const execution::Record& record = *entry.record;
    table.rows.push_back({entry.student, record.recipe.name, to_text(record.status),
                          std::to_string(entry.runs), local_time(record.started), entry.result});
  }
  return table;
}

// With the numbers in which the results differ most often.
Table side_by_side(const std::vector<Entry>& entries) {
  std::multimap<std::size_t, std::string, std::greater<>> by_variety;
  for (const std::string& name : metrics_of(entries)) {
    std::set<double> values;
    for (const Entry& entry : entries) {
      if (const auto value = number_in(entry.metrics, name)) values.insert(*value);
    }
    if (!values.empty()) by_variety.emplace(values.size(), name);
  }
  Strings names;
  for (const auto& [variety, name] : by_variety) names.push_back(name);
  names.resize(std::min(names.size(), most_columns));

  Table table{.header = {"student", "result"}};
  append(table.header, names);
  for (const Entry& entry : entries) {
    Strings& row = table.rows.emplace_back(Strings{entry.student, entry.result});
    for (const std::string& name : names) {
      const auto value = number_in(entry.metrics, name);
      row.push_back(value ? fmt::format("{:.6g}", *value) : "");
    }
  }
  return table;
}

// A student without records has not started. Links to the students' reports are relative to `page_folder`.
ClassReport class_report(const std::map<std::string, std::vector<execution::Record>>& by_student,
                         const fs::path& page_folder) {
  std::vector<Entry> all;
  std::map<std::string, std::vector<Entry>> finished;  // by recipe
  std::vector<Entry> stuck;
  Strings absent;
  int done = 0;
  for (const auto& [student, records] : by_student) {
    const std::size_t stuck_before = stuck.size();
    for (const Entry& entry : entries_of(student, records)) {
      const execution::Record& record = *all.emplace_back(entry).record;
      (record.status == execution::Status::succeeded ? finished[record.recipe.name] : stuck).push_back(entry);
    }
    if (records.empty()) absent.push_back(student);
    done += static_cast<int>(!records.empty() && stuck.size() == stuck_before);
  }

  ClassReport report{{.title = "Handed in",
                      .subtitle = "as of " + local_time(timestamp()),
                      .headline = fmt::format("{} of {} finished their last run of each recipe", done,
                                              count_of(std::ssize(by_student), "student"))}};
  std::vector<report::Section>& sections = report.document.sections;
  if (!stuck.empty()) {
    sections.push_back(
        {.title = "Not finished", .table = stuck_table(stuck), .links = links_to(stuck, page_folder)});
  }
  if (!absent.empty()) sections.push_back({.title = "Not started", .note = join(absent, ", ")});
  for (const auto& [recipe, entries] : finished) {
    sections.push_back({.title = "Finished: " + recipe,
                        .table = side_by_side(entries),
                        .links = links_to(entries, page_folder)});
  }
  report.table = table_of(all);
  for (const std::string& student : absent) {
    report.table.rows.emplace_back(Strings{student, "", "not started", "0"})
        .resize(report.table.header.size());
  }
  return report;
}

}  // namespace

ClassReport write_class_report(const std::optional<Course>& course, const fs::path& folder,
                               const fs::path& page) {
  auto records = read_hand_in(folder);
  if (course && is_hand_in(course->hand_in) && fs::equivalent(course->hand_in, folder)) {
    for (const std::string& student : course->students) records.try_emplace(student);
  }
  const fs::path page_file = page.empty() ? folder / "_class.html" : absolute_path(page);
  ClassReport report = class_report(records, page_file.parent_path());
  report.page_file = page_file;
  report.table_file = fs::path(page_file).replace_extension(".csv");
  if (!page.empty() && (report.table_file == page_file || is_present(report.table_file))) {
    fail(Fault::usage, "the table would overwrite " + report.table_file.string(),
         "give --out a new name that ends in .html");
  }
  const Umask for_this_user(077);
  write_file(report.page_file, report::render_html(report.document));
  write_file(report.table_file, report::render_csv(report.table));
  return report;
}

}  // namespace molrun::classes
