// The summaries of a run that people and scripts read. Anyone may rebuild them from the run's state/ folder.
#pragma once

#include "execution/run_folder.hpp"

namespace molrun {

// Rebuilds run.json and a student's hand-in; once the run has ended, also the report and a sweep's table.
void publish(const RunFolder& run);

// Writes report.html, with the table and the plot of a sweep's scaling.
void write_report(const RunFolder& run, const Record& record);

}  // namespace molrun
