// Reading the file in which an instructor describes a class. docs/teaching.md lists its keys.
#pragma once

#include <optional>

#include "catalog/site.hpp"

namespace molrun::classes {

inline constexpr int course_format = 1;

// A taught class as its instructor has configured it in YAML: the students, their recipes, their limits and
// the hand-in folder. It is named Course because `class` is a C++ keyword.
struct Course {
  fs::path source;  // the file itself
  std::string name;
  std::string site;  // the name or file of a site profile
  Strings recipes;   // the recipes that students may run; empty allows all
  std::map<std::string, std::map<std::string, std::string>> defaults;  // by recipe, then by parameter
  std::optional<int> most_gpus;   // that one student's runs may hold together
  std::optional<int> most_cpus;   // likewise
  std::int64_t most_bytes = 0;    // of memory, likewise; 0 means no limit
  std::int64_t most_minutes = 0;  // for each run or job; 0 means no limit
  fs::path hand_in;               // the folder that collects the students' results
  Strings students;               // user names
  unsigned instructor = 0;        // the user id of the file's owner
  catalog::Settings settings;
  fs::path rehearsal;  // during a rehearsal, its folder; the instructor's runs are then a student's
};

// These name the class's file, and the folder of a rehearsal.
inline constexpr const char* class_variable = "MOLRUN_CLASS";
inline constexpr const char* rehearsal_variable = "MOLRUN_REHEARSAL";

Course read_course(const fs::path& file);

// Reads the file that MOLRUN_CLASS names, if that variable is set; see with_joined_class. A command calls
// this once and passes the result on.
std::optional<Course> joined_course(const Environment& environment);

// Whether the current user teaches the class.
bool is_instructor(const Course& course);

}  // namespace molrun::classes
