#include "classes/class_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classes/class_tables.hpp"
#include "report/csv.hpp"
#include "report/html.hpp"
#include "support/time.hpp"

namespace molrun::classes {
namespace {

Values counts_of(const std::vector<Standing>& standings) {
  std::map<std::string, std::int64_t> counts;
  for (const std::string& name :
       words("students students_handed_in students_finished students_working students_stuck "
             "students_not_started runs runs_succeeded runs_failed runs_other hand_ins")) {
    counts[name] = 0;
  }
  for (const Standing& standing : standings) {
    ++counts["students"];
    ++counts["students_" + replace_all(name_of(standing.activity), " ", "_")];
    counts["students_handed_in"] += standing.hand_ins.empty() ? 0 : 1;
    counts["hand_ins"] += std::ssize(standing.hand_ins);
    counts["runs"] += std::ssize(standing.runs);
    for (const execution::Record& run : standing.runs) {
      const bool has_verdict =
          run.status == execution::Status::succeeded || run.status == execution::Status::failed;
      ++counts["runs_" + (has_verdict ? to_text(run.status) : "other")];
    }
  }
  return {counts.begin(), counts.end()};
}

report::Section counts_section(const Values& counts) {
  const auto count = [&](const char* name) { return text_in(counts, name); };
  return {
      .title = "Counts",
      .table = {.rows = {{"students", count("students"),
                          fmt::format("{} finished, {} working, {} stuck, {} not started",
                                      count("students_finished"), count("students_working"),
                                      count("students_stuck"), count("students_not_started"))},
                         {"runs", count("runs"),
                          fmt::format("{} succeeded, {} failed, {} unfinished or cancelled",
                                      count("runs_succeeded"), count("runs_failed"), count("runs_other"))},
                         {"hand-ins", count("hand_ins"),
                          "for each student and recipe, the last run that succeeded"}}}};
}

// The error that holds up most students comes first.
report::Section stuck_section(const std::vector<Standing>& standings) {
  std::map<std::string, std::pair<Strings, std::string>> by_error;  // the students, and the first one's fix
  for (const Standing& standing : standings) {
    if (standing.activity != Activity::stuck) continue;
    by_error.try_emplace(standing.detail, Strings{}, standing.fix)
        .first->second.first.push_back(standing.student);
  }
  Table table{.header = {"students", "who", "error", "molrun's hint"}};
  for (const auto& [error, group] : by_error) {
    table.rows.push_back({std::to_string(group.first.size()), join(group.first, ", "), error, group.second});
  }
  std::ranges::stable_sort(table.rows, std::greater(),
                           [](const Strings& row) { return parse_integer(row[0]); });
  return {.title = "Stuck", .table = table};
}

report::Section students_section(const std::vector<Standing>& standings, const fs::path& page_folder) {
  report::Section section{
      .title = "Students",
      .table = {.header = {"student", "state", "runs", "hand-ins", "last run", "since", "details"}}};
  for (const Standing& standing : standings) {
    const std::string last_run =
        standing.runs.empty() ? "" : standing.runs[0].recipe.name + " " + to_text(standing.runs[0].status);
    const bool is_idle = standing.activity == Activity::not_started;
    section.table.rows.push_back(
        {standing.student, name_of(standing.activity), std::to_string(standing.runs.size()),
         std::to_string(standing.hand_ins.size()), last_run, local_time(standing.since),
         is_idle && standing.has_joined ? "has joined" : standing.detail});
    section.links.push_back(standing.runs.empty() ? "" : link_to_report(standing.runs.front(), page_folder));
  }
  return section;
}

// Links to the students' reports are relative to `page_folder`.
report::Document class_document(const std::vector<Standing>& standings, const Values& counts,
                                const Strings& roster, const fs::path& page_folder) {
  report::Document document{
      .subtitle = "as of " + local_time(timestamp()),
      .headline = fmt::format("{} of {} handed in", text_in(counts, "students_handed_in"),
                              count_of(std::ssize(standings), "student")),
      .sections = {counts_section(counts), stuck_section(standings),
                   students_section(standings, page_folder)}};
  std::erase_if(document.sections, [](const report::Section& section) { return section.table.rows.empty(); });
  Strings unlisted;
  for (const Standing& standing : standings) {
    if (!roster.empty() && !is_one_of(standing.student, roster)) unlisted.push_back(standing.student);
  }
  if (!unlisted.empty()) {
    document.sections.front().findings = {{"Not on the list of students", report::Trust::caution,
                                           join(unlisted, ", ") +
                                               ". They are counted too; if one is on the list under "
                                               "another name, correct the list."}};
  }
  for (const std::string& recipe : recipes_handed_in(standings)) {
    document.sections.push_back(hand_ins_section(standings, recipe, page_folder));
  }
  return document;
}

void require_new_files(const ClassReportOptions& options, const ClassReport& report) {
  if (!options.page.empty() && (report.table_file == report.page_file || is_present(report.table_file))) {
    fail(Fault::usage, "the table would overwrite " + report.table_file.string(),
         "give --out a new name that ends in .html");
  }
  if (const fs::path& marks = report.marks_file;
      is_present(marks) || marks == report.table_file || marks == report.page_file) {
    fail(Fault::usage, marks.string() + " would be overwritten, with any marks in it",
         "give --marks a new name");
  }
}

}  // namespace

ClassReport write_class_report(const std::optional<Course>& course, const fs::path& folder,
                               const ClassReportOptions& options) {
  ClassReport report{.page_file = options.page.empty() ? folder / "_class.html" : absolute_path(options.page),
                     .marks_file = options.marks.empty() ? fs::path() : absolute_path(options.marks)};
  report.table_file = fs::path(report.page_file).replace_extension(".csv");
  require_new_files(options, report);
  if (const auto& [since, until] = options.period; !until.empty() && since.substr(0, until.size()) > until) {
    fail(Fault::usage, "--since is after --until", "swap them");
  }
  const bool is_of_course = course && is_hand_in(course->hand_in) && fs::equivalent(course->hand_in, folder);
  const Strings roster = is_of_course ? course->students : Strings{};
  const std::vector<Standing> standings = standings_of(read_hand_in(folder), roster, options.period);
  report.counts = counts_of(standings);
  report.table = results_table(standings);
  report.document = class_document(standings, report.counts, roster, report.page_file.parent_path());
  report.document.title = is_of_course ? course->name : "Handed in";
  for (const auto& [word, moment] :
       {std::pair(", from ", options.period.since), {", up to ", options.period.until}}) {
    if (!moment.empty()) report.document.subtitle += word + moment;
  }
  const Umask for_this_user(077);
  write_file(report.page_file, report::render_html(report.document));
  write_file(report.table_file, report::render_csv(report.table));
  if (!report.marks_file.empty()) write_file(report.marks_file, report::render_csv(marks_table(standings)));
  return report;
}

}  // namespace molrun::classes
