// molrun report
#include <unistd.h>

#include "catalog/course.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "classes/class_report.hpp"
#include "classes/hand_in.hpp"
#include "execution/run_index.hpp"
#include "run_report/run_report.hpp"
#include "report/csv.hpp"
#include "report/html.hpp"
#include "report/terminal.hpp"
#include "runs/publishing.hpp"

namespace molrun {

namespace {

int report_on_class(const fs::path& folder, fs::path page, const Arguments& arguments, const World& world) {
  auto records = read_hand_in(folder);
  if (const auto course = joined_course(world.environment);
      course && is_hand_in(course->hand_in) && fs::equivalent(course->hand_in, folder)) {
    for (const std::string& student : course->students) records[student];
  }
  page = page.empty() ? folder / "_class.html" : absolute_path(page);
  const ClassReport report = class_report(records, page.parent_path());
  const fs::path table = fs::path(page).replace_extension(".csv");
  if (arguments.has("out") && (table == page || is_present(table))) {
    fail(Fault::usage, "the table would overwrite " + table.string(),
         "give --out a new name that ends in .html");
  }
  const Umask for_this_user(077);
  write_file(page, render_html(report.document));
  write_file(table, render_csv(report.table));
  print(arguments.flag("json") ? table_json("students", report.table)
                               : render_text(report.document) + "\n" +
                                     render_table({.rows = {{"Report:", page}, {"Table:", table}}}));
  return 0;
}

}  // namespace

int report_command(const Strings& args, const World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun report [RUN...] [--out FILE]",
       .description = "Report on a run and rebuild its report.html, or compare several runs. RUN is last "
                      "unless given.\nOf a class's hand-in folder, say who has finished and who is stuck.",
       .options = {{"out", "FILE", "Write the report as an HTML page to this new file"}},
       .examples = {"molrun report", "molrun report one-thread two-threads --out scaling.html"}},
      args);
  fs::path page = arguments.last("out");
  if (is_present(page)) fail(Fault::usage, page.string() + ": already exists", "give --out a new name");
  if (arguments.operands.size() == 1 && is_hand_in(arguments.operands[0])) {
    return report_on_class(absolute_path(arguments.operands[0]), page, arguments, world);
  }

  std::vector<Record> records;
  for (const std::string& name : arguments.operands.empty() ? Strings{"last"} : arguments.operands) {
    records.push_back(observe(RunIndex(world.environment).find(name)));
  }
  const Document document = records.size() == 1 ? full_report(records[0]) : comparison_report(records);
  if (!page.empty()) {
    page = absolute_path(page);
    write_file(page, render_html(document, records[0].folder));
  } else if (const RunFolder run(records[0].folder);
             records.size() == 1 && ::access(run.path().c_str(), W_OK) == 0) {
    page = run.report_file();
    write_report(run, records[0]);
  }

  if (arguments.flag("json")) {
    print(report_json(records, page));
  } else {
    print(render_text(document) + (page.empty() ? "" : "\n" + render_table({.rows = {{"Report:", page}}})));
  }
  return 0;
}

}  // namespace molrun
