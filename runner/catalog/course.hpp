// A class, as its instructor's file describes it. docs/teaching.md has the keys.
#pragma once

#include "catalog/site.hpp"

namespace molrun {

inline constexpr int course_format = 1;

struct Course {
  fs::path source;
  std::string name;
  std::string site;
  Strings recipes;                                                     // none allows all
  std::map<std::string, std::map<std::string, std::string>> defaults;  // by recipe
  std::optional<int> most_gpus;
  std::int64_t most_minutes = 0;  // no limit
  fs::path hand_in;
  Strings students;
  unsigned instructor = 0;  // the file's owner
  Settings settings;
};

// That of MOLRUN_CLASS, if it is set.
std::optional<Course> joined_course(const Environment& environment);

}  // namespace molrun
