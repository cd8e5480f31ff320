// How a class is getting on, from what it has handed in.
#pragma once

#include "execution/record.hpp"

namespace molrun {

struct ClassReport {
  Document document;
  Table table;  // all of it, with a row for each student and recipe
};

// A student without records has not started. Names link to the reports, from `page_folder`.
ClassReport class_report(const std::map<std::string, std::vector<Record>>& by_student,
                         const fs::path& page_folder);

}  // namespace molrun
