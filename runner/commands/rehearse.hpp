// molrun rehearse
#pragma once

#include "classes/rehearsal.hpp"
#include "plan/world.hpp"

namespace molrun::commands {

// The lab to rehearse, and the class to estimate its time for.
struct RehearseCommand {
  std::string lab;  // a Markdown page, a notebook or a shell script; or the name of one of molrun's labs
  Strings argv;     // or one command
  std::optional<int> students;  // if not those of the class's list
  std::optional<int> cpus;      // these two are for the whole class, if not this machine's
  std::optional<int> gpus;
};

// What a rehearsal has measured, and what follows for the class.
struct Rehearsal {
  fs::path folder;  // in which the lab ran
  int runs = 0;
  double preparation_seconds = 0;
  double student_seconds = 0;  // for one student who has the machine alone
  int students = 0;
  int cpus = 0;
  int gpus = 0;
  classes::ClassTime time;
  std::int64_t student_bytes = 0;  // of the runs' folders
  std::string limits;
};

// Runs the lab once within the students' limits. Each of its runs is prepared first, as `molrun prepare`
// does.
Rehearsal rehearse(const RehearseCommand& command, const plan::World& world);

}  // namespace molrun::commands
