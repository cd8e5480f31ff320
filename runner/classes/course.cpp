#include "classes/course.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "catalog/names.hpp"
#include "catalog/recipe.hpp"
#include "catalog/yaml.hpp"

namespace molrun::classes {
namespace {

void read_limits(const catalog::Yaml& limits, Course& course) {
  limits.allow_keys({"gpus", "time"});
  if (const catalog::Yaml* gpus = limits.find("gpus")) {
    const std::int64_t count = parse_integer(gpus->text()).value_or(-1);
    if (count < 0 || count > catalog::most_gpus) {
      gpus->reject("'gpus' cannot be '" + gpus->text() + "'", "give a whole number from 0");
    }
    course.most_gpus = static_cast<int>(count);
  }
  if (const catalog::Yaml* time = limits.find("time")) {
    catalog::JobOptions options;
    const std::string& text = time->text();
    at_place(time->place(), [&] { catalog::set_job_option(options, "time", text); });
    course.most_minutes = catalog::minutes_of(options).value_or(0);
  }
}

}  // namespace

std::optional<Course> joined_course(const Environment& environment) {
  const std::string file = variable(environment, "MOLRUN_CLASS");
  if (file.empty()) return std::nullopt;
  at_place("MOLRUN_CLASS", [&] { require_file(file); });
  const catalog::Yaml root = catalog::Yaml::load(file, course_format);
  const catalog::Settings settings = catalog::read_settings(
      root, {"format", "name", "site", "recipes", "defaults", "limits", "hand_in", "students"});
  Course course{.source = absolute_path(file),
                .name = catalog::read_name(root),
                .site = root.text("site"),
                .recipes = root.texts("recipes"),
                .students = root.texts("students"),
                .settings = settings};
  const fs::path folder = course.source.parent_path();
  if (contains(course.site, ".y")) course.site = folder / course.site;
  if (const catalog::Yaml* hand_in = root.find("hand_in")) {
    course.hand_in = absolute_path(folder / hand_in->text());
  }
  if (const catalog::Yaml* limits = root.find("limits")) read_limits(*limits, course);
  for (const catalog::Yaml& recipe : root.entries("defaults")) {
    if (!course.recipes.empty() && !is_one_of(recipe.key(), course.recipes)) {
      recipe.reject("'" + recipe.key() + "' is not among the class's recipes",
                    suggest(recipe.key(), course.recipes));
    }
    for (const catalog::Yaml& entry : recipe.entries()) {
      course.defaults[recipe.key()][replace_all(entry.key(), "-", "_")] = entry.text();
    }
  }
  if (struct stat status{}; ::stat(file.c_str(), &status) == 0) course.instructor = status.st_uid;
  return course;
}

bool is_instructor(const Course& course) { return course.instructor == ::geteuid(); }

}  // namespace molrun::classes
