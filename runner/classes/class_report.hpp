// The instructor's report on a hand-in folder: who has handed in, who is stuck on which error, and who has
// not started.
#pragma once

#include <optional>

#include "classes/course.hpp"
#include "classes/standing.hpp"

namespace molrun::classes {

// Which runs a class's report covers, and where it goes.
struct ClassReportOptions {
  fs::path page;   // if empty, it goes into the hand-in folder
  fs::path marks;  // a new file for the marking sheet; empty for none
  Period period;
};

// An instructor's overview of all students' runs, and the HTML and CSV files that it was written to.
struct ClassReport {
  report::Document document;
  Values counts;  // of students, runs and hand-ins
  Table table;    // every metric, with a row for each student and recipe
  fs::path page_file;
  fs::path table_file;
  fs::path marks_file;
};

// Writes the report as HTML, and as CSV beside that. If the folder belongs to `course`, the report also names
// the students who have handed in nothing.
ClassReport write_class_report(const std::optional<Course>& course, const fs::path& folder,
                               const ClassReportOptions& options);

}  // namespace molrun::classes
