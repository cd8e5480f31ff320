// The tables of a class's results: for the page, for a spreadsheet, and for marking.
#pragma once

#include "classes/standing.hpp"

namespace molrun::classes {

// The hand-ins of one recipe side by side, with the metrics in which they differ most. Each links to its
// report from `page_folder`.
report::Section hand_ins_section(const std::vector<Standing>& standings, const std::string& recipe,
                                 const fs::path& page_folder);

// Every metric of each hand-in and of its points, and of a student's last run of a recipe if that has not
// succeeded.
Table results_table(const std::vector<Standing>& standings);

// One row for each student, with empty columns for a mark and a comment.
Table marks_table(const std::vector<Standing>& standings);

// Those of which there is a hand-in.
Strings recipes_handed_in(const std::vector<Standing>& standings);

// Empty if the run has no report yet.
std::string link_to_report(const execution::Record& run, const fs::path& page_folder);

std::string name_of(Activity activity);

}  // namespace molrun::classes
