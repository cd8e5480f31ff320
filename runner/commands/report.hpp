// molrun report
#pragma once

#include <variant>

#include "classes/class_report.hpp"
#include "execution/record.hpp"
#include "plan/world.hpp"
#include "run_report/methods.hpp"

namespace molrun::commands {

// A report on one run, or a comparison of several.
struct RunsReport {
  std::vector<execution::Record> records;
  report::Document document;
  fs::path page_file;  // the HTML page; empty if none was written
};

// Reports on the named runs, on the last run if `names` is empty, or on a class if the only name is its
// hand-in folder. The page goes to the new file `options.page`. If that is empty, a single run's own
// report.html is rebuilt. The other options are for a class alone.
std::variant<RunsReport, classes::ClassReport> report_on(const Strings& names,
                                                         const classes::ClassReportOptions& options,
                                                         const plan::World& world);

run_report::Methods methods_of_named_run(const std::string& name, const plan::World& world);

}  // namespace molrun::commands
