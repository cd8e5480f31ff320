// The methods paragraph of a run, with its references.
#pragma once

#include "execution/record.hpp"

namespace molrun::run_report {

// What a paper needs to say of a run.
struct Methods {
  std::string paragraph;
  std::string bibtex;  // of the works that it cites, in that order
};

// `runs` are the run itself, and then the child runs that did its work. Of a sweep's points, one is enough.
Methods methods_of(const std::vector<execution::Record>& runs);

}  // namespace molrun::run_report
