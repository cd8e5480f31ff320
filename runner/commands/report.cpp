#include "commands/report.hpp"

#include <unistd.h>

#include "classes/hand_in.hpp"
#include "execution/run_index.hpp"
#include "report/html.hpp"
#include "run_report/run_report.hpp"
#include "runs/publishing.hpp"
#include "schedulers/run_control.hpp"

namespace molrun::commands {

std::variant<RunsReport, classes::ClassReport> report_on(const Strings& names, const fs::path& page,
                                                         const plan::World& world) {
  if (is_present(page)) fail(Fault::usage, page.string() + ": already exists", "give --out a new name");
  if (names.size() == 1 && classes::is_hand_in(names[0])) {
    return classes::write_class_report(classes::joined_course(world.environment), absolute_path(names[0]),
                                       page);
  }
  RunsReport report;
  std::vector<execution::Record>& records = report.records;
  for (const std::string& name : names.empty() ? Strings{"last"} : names) {
    records.push_back(schedulers::observe(execution::RunIndex(world.environment).find(name)));
  }
  report.document =
      records.size() == 1 ? run_report::full_report(records[0]) : run_report::comparison_report(records);
  if (!page.empty()) {
    report.page_file = absolute_path(page);
    write_file(report.page_file, report::render_html(report.document, records[0].folder));
  } else if (const execution::RunFolder run(records[0].folder);
             records.size() == 1 && ::access(run.path().c_str(), W_OK) == 0) {
    report.page_file = run.report_file();
    runs::write_report(run, records[0]);
  }
  return report;
}

}  // namespace molrun::commands
