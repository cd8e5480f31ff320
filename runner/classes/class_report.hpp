// The instructor's report on a hand-in folder: who has finished, who is stuck, and who has not started.
#pragma once

#include <optional>

#include "classes/course.hpp"
#include "execution/record.hpp"

namespace molrun::classes {

// An instructor's overview of all students' runs, and the HTML and CSV files that it was written to.
struct ClassReport {
  report::Document document;
  Table table;  // every metric, with a row for each student and recipe
  fs::path page_file;
  fs::path table_file;
};

// Writes the report as HTML to `page`, or into the hand-in folder if `page` is empty, and as CSV beside that.
// If the folder belongs to `course`, the report also names the students who have handed in nothing.
ClassReport write_class_report(const std::optional<Course>& course, const fs::path& folder,
                               const fs::path& page);

}  // namespace molrun::classes
