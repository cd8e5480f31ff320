// The summaries of a run that people and scripts read. Anyone may rebuild them from the run's state/ folder.
#pragma once

#include "execution/run_folder.hpp"

namespace molrun::runs {

// Rebuilds run.json and a student's hand-in; once the run has ended, also the report and a sweep's table.
void publish(const execution::RunFolder& run);

// Writes the page as report.html, with the table and the plot of a sweep's scaling.
void write_report(const execution::RunFolder& run, const execution::Record& record,
                  const report::Document& page);

}  // namespace molrun::runs
