// Where each student of a class stands, from the files in the hand-in folder.
#pragma once

#include "classes/hand_in.hpp"

namespace molrun::classes {

// What a student is doing, by the last thing that happened.
enum class Activity { not_started, working, stuck, finished };

// One student's runs, and what they come to.
struct Standing {
  std::string student;
  bool has_joined = false;
  std::vector<execution::Record> runs;  // the latest first
  // The runs to be marked: for each recipe, the last that succeeded, as it was then.
  std::map<std::string, execution::Record> hand_ins;
  Activity activity = Activity::not_started;
  std::string detail;  // the error, or what the run is at
  std::string fix;     // of that error
  std::string since;   // a timestamp
};

// Only what ended between these local times counts. Each may be empty, or a prefix such as "2027-01-31".
struct Period {
  std::string since;
  std::string until;
};

// Fails unless the text is a date, perhaps with a time of day. Returns it in the form that Period has.
std::string parse_moment(const std::string& text);

// In the order of the names. Those on the `roster` have a standing even if they have no files.
std::vector<Standing> standings_of(std::map<std::string, StudentFiles> files, const Strings& roster,
                                   const Period& period);

// The error of a run that has not succeeded, or what it is waiting for.
std::string why_unfinished(const execution::Record& record);

}  // namespace molrun::classes
