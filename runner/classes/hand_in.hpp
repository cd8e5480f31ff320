// The hand-in folder, in which students' runs leave their records and reports for the instructor.
//
// Any user may make a subfolder in it, but only the instructor may list it. Subfolders inherit the
// instructor's group, so the instructor can read them and other students cannot.
#pragma once

#include "execution/record.hpp"

namespace molrun::classes {

// Turns a new or empty folder into a hand-in folder.
void make_hand_in(const fs::path& folder);

bool is_hand_in(const fs::path& folder);

// Fails unless this user can hand in there.
void require_hand_in(const fs::path& folder);

// Copies a run's record and HTML report to its hand-in folder, if it has one. `report` is empty until the run
// ends. A success is also kept apart, so that resuming the run cannot take it away.
void hand_in(const execution::Record& record, const std::string& report);

// The folder to which this run is handed in; empty if there is none.
fs::path hand_in_folder_of(const execution::Record& record);

// An error that kept a student's command from starting a run, and so is in no run's record.
struct Refusal {
  std::string time;
  Problem problem;
};

// Leaves it for the instructor, in place of any earlier one.
void note_refusal(const fs::path& folder, const Problem& problem);

// What one student has left in the hand-in folder. Run folders are not handed in, so each record's `folder`
// is the path of its HTML report.
struct StudentFiles {
  std::vector<execution::Record> runs;       // as they are now
  std::vector<execution::Record> successes;  // as they were each time that they succeeded with new results
  std::optional<Refusal> refusal;
};

// By the user name of the files' owner. A student who has only joined has an empty entry.
std::map<std::string, StudentFiles> read_hand_in(const fs::path& folder);

}  // namespace molrun::classes
