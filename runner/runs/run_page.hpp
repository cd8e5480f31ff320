// The page of a run, or of a comparison, with all that has to be read from folders: the results of child
// runs, a screen's whole ranking, and curves laid over each other.
#pragma once

#include "execution/record.hpp"
#include "run_report/methods.hpp"

namespace molrun::runs {

report::Document page_of(const execution::Record& record);
report::Document page_comparing(const std::vector<execution::Record>& records);

run_report::Methods methods_of_run(const execution::Record& record);

}  // namespace molrun::runs
