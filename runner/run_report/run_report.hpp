// What there is to say about a run, from its record alone.
#pragma once

#include <vector>

#include "execution/record.hpp"
#include "report/document.hpp"

namespace molrun {

Document result_report(const Record& record);  // the outcome and the metrics
Document status_report(const Record& record);  // and the steps, and what went wrong
Document full_report(const Record& record);    // and all that reproducing it takes

// "2 nodes, each 16 CPUs and 1 GPU"
std::string describe_resources(const Job& job);

// A row for each point of a sweep.
Table points_table(const Record& record);

// A column for each run.
Document comparison_report(const std::vector<Record>& records);

}  // namespace molrun
