// How a class is getting on, from what it has handed in.
#pragma once

#include "execution/record.hpp"

namespace molrun {

struct ClassReport {
  Document document;
  Table table;  // all of it, with a row for each student and recipe
};

// A student without records has not started.
ClassReport class_report(const std::map<std::string, std::vector<Record>>& by_student);

}  // namespace molrun
