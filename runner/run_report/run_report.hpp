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

// The name of the run's folder, which its user has usually chosen; or its id, if another run has that name
// too.
std::string short_name_of(const execution::Record& record, const std::vector<execution::Record>& among);

// A row for each point of a sweep. By default its metrics have all their digits.
Table points_table(const execution::Record& record, std::string (*format)(const Value&) = to_text);

// A column for each run.
report::Document comparison_report(const std::vector<execution::Record>& records);

}  // namespace molrun::run_report
