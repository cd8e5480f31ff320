#include "commands/report.hpp"

#include <unistd.h>

#include "commands/results_so_far.hpp"
#include "execution/run_index.hpp"
#include "report/html.hpp"
#include "runs/publishing.hpp"
#include "runs/run_page.hpp"
#include "schedulers/run_control.hpp"

namespace molrun::commands {
namespace {

// If the run has ended meanwhile, the page of its results so far must not replace its last one.
void rebuild_own_page(const execution::Record& record, const report::Document& page) {
  const execution::RunFolder run(record.folder);
  runs::write_report(run, record, page);
  if (!execution::is_live(record.status)) return;
  if (const execution::Record now = run.read(); !execution::is_live(now.status)) {
    runs::write_report(run, now, runs::page_of(now));
  }
}

}  // namespace

std::variant<RunsReport, classes::ClassReport> report_on(const Strings& names,
                                                         const classes::ClassReportOptions& options,
                                                         const plan::World& world) {
  const fs::path& page = options.page;
  if (is_present(page)) fail(Fault::usage, page.string() + ": already exists", "give --out a new name");
  if (names.size() == 1 && classes::is_hand_in(names[0])) {
    return classes::write_class_report(classes::joined_course(world.environment), absolute_path(names[0]),
                                       options);
  }
  if (!options.marks.empty() || !options.period.since.empty() || !options.period.until.empty()) {
    fail(Fault::usage, "--marks, --since and --until are for a class",
         "name its hand-in folder, which molrun prepare or molrun rehearse has made");
  }
  RunsReport report;
  std::vector<execution::Record>& records = report.records;
  for (const std::string& name : names.empty() ? Strings{"last"} : names) {
    records.push_back(schedulers::observe(execution::RunIndex(world.environment).find(name)));
  }
  report.document = records.size() == 1 ? runs::page_of(records[0]) : runs::page_comparing(records);
  if (records.size() == 1) add_results_so_far(report.document, records[0], world);
  if (!page.empty()) {
    report.page_file = absolute_path(page);
    write_file(report.page_file,
               report::render_html(report.document, records[0].folder, report.page_file.parent_path()));
  } else if (records.size() == 1 && ::access(records[0].folder.c_str(), W_OK) == 0) {
    report.page_file = execution::RunFolder(records[0].folder).report_file();
    rebuild_own_page(records[0], report.document);
  }
  return report;
}

run_report::Methods methods_of_named_run(const std::string& name, const plan::World& world) {
  return runs::methods_of_run(schedulers::observe(execution::RunIndex(world.environment).find(name)));
}

}  // namespace molrun::commands
