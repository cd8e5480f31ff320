// What there is to say about a run, from its record alone.
#pragma once

#include <vector>

#include "execution/record.hpp"
#include "report/document.hpp"

namespace molrun::run_report {

report::Document result_report(const execution::Record& record);  // the outcome and the metrics
report::Document status_report(const execution::Record& record);  // and the steps, and what went wrong
report::Document full_report(const execution::Record& record);    // and all that reproducing it takes

// "2 nodes, each 16 CPUs and 1 GPU"
std::string describe_resources(const execution::Job& job);

// A row for each point of a sweep.
Table points_table(const execution::Record& record);

// A column for each run.
report::Document comparison_report(const std::vector<execution::Record>& records);

}  // namespace molrun::run_report
