#include "classes/membership.hpp"

#include "classes/hand_in.hpp"
#include "support/console.hpp"
#include "support/json.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::classes {
namespace {

constexpr int membership_format = 1;

fs::path membership_file(const Environment& environment) {
  return user_places(environment).config / "joined-class.json";
}

fs::path joined_file(const Environment& environment) {
  const fs::path file = membership_file(environment);
  const auto text = read_if_readable(file);
  if (!text) return {};
  const Json json = Json::parse(*text, nullptr, false);
  if (json.contains("class") && json["class"].is_string()) return json["class"];
  warn(file.string() + " is damaged, so you are in no class; join it again with molrun join");
  return {};
}

void warn_if_overridden(const fs::path& joined) {
  const Environment exported = own_environment();
  if (exported.contains(class_variable) && exported.at(class_variable) != joined) {
    warn("MOLRUN_CLASS is set in this shell, and wins; to end that, run: unset MOLRUN_CLASS");
  }
}

}  // namespace

Environment with_joined_class(Environment environment) {
  const bool has_home = environment.contains("HOME") || environment.contains("MOLRUN_HOME");
  if (environment.contains(class_variable) || !has_home) return environment;
  if (const fs::path file = joined_file(environment); !file.empty()) environment[class_variable] = file;
  return environment;
}

Course join_class(const fs::path& path, const Environment& environment) {
  const fs::path file = fs::is_directory(path) ? path / "class.yaml" : path;
  if (!is_present(file)) {
    fail(Fault::usage, file.string() + ": no such file",
         hint_for_absent(file, "give the path of the class's file, which your instructor has"));
  }
  require_file(file);
  Course course = read_course(fs::canonical(file));
  // The student's folder there tells the instructor who has joined.
  if (!is_instructor(course) && is_hand_in(course.hand_in)) require_hand_in(course.hand_in);
  write_file(membership_file(environment), dump({{"format", membership_format}, {"class", course.source}}));
  warn_if_overridden(course.source);
  return course;
}

fs::path leave_class(const Environment& environment) {
  fs::path file = joined_file(environment);
  fs::remove(membership_file(environment));
  warn_if_overridden({});
  return file;
}

void tell_instructor(const Problem& problem, const Environment& environment) {
  try {
    const auto course = joined_course(environment);
    if (course && !is_instructor(*course)) note_refusal(course->hand_in, problem);
  } catch (const Error& error) {
    log_detail(error.what());
  }
}

}  // namespace molrun::classes
