#include "classes/course.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog/names.hpp"
#include "catalog/recipe.hpp"
#include "catalog/yaml.hpp"
#include "classes/limits.hpp"

namespace molrun::classes {
namespace {

std::optional<int> read_count(const catalog::Yaml& limits, const std::string& key, int least) {
  const catalog::Yaml* node = limits.find(key);
  if (node == nullptr) return std::nullopt;
  const std::int64_t count = parse_integer(node->text()).value_or(-1);
  if (count < least || count > catalog::most_gpus) {
    node->reject(fmt::format("'{}' cannot be '{}'", key, node->text()),
                 fmt::format("give a whole number from {}", least));
  }
  return static_cast<int>(count);
}

void read_limits(const catalog::Yaml& limits, Course& course) {
  limits.allow_keys({"cpus", "gpus", "memory", "time"});
  course.most_gpus = read_count(limits, "gpus", 0);
  course.most_cpus = read_count(limits, "cpus", 1);
  if (const catalog::Yaml* memory = limits.find("memory")) {
    // Without a unit, 8 would be megabytes to Slurm and gigabytes to the instructor.
    course.most_bytes = parse_number(memory->text()) ? 0 : parse_memory(memory->text());
    if (course.most_bytes < (1 << 20)) {
      memory->reject("'memory' cannot be '" + memory->text() + "'", "write it as 500M or 8G");
    }
  }
  if (const catalog::Yaml* time = limits.find("time")) {
    catalog::JobOptions options;
    const std::string& text = time->text();
    at_place(time->place(), [&] { catalog::set_job_option(options, "time", text); });
    course.most_minutes = catalog::minutes_of(options).value_or(0);
  }
}

// A list, or names as they are pasted from elsewhere: with commas, semicolons or line breaks between them.
Strings read_students(const catalog::Yaml& root) {
  const catalog::Yaml* node = root.find("students");
  if (node == nullptr || node->is_empty()) return {};
  Strings students;
  for (const std::string& name :
       items_of(node->is_list() ? join(root.texts("students"), ",") : node->text(), " ;\t\n")) {
    if (!is_one_of(name, students)) students.push_back(name);
  }
  return students;
}

}  // namespace

Course read_course(const fs::path& file) {
  const catalog::Yaml root = catalog::Yaml::load(file, course_format);
  const catalog::Settings settings = catalog::read_settings(
      root, {"format", "name", "site", "recipes", "defaults", "limits", "hand_in", "students"});
  Course course{.source = absolute_path(file),
                .name = catalog::read_name(root),
                .site = root.text("site"),
                .recipes = root.texts("recipes"),
                .students = read_students(root),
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

std::optional<Course> joined_course(const Environment& environment) {
  const std::string file = variable(environment, class_variable);
  if (file.empty()) return std::nullopt;
  if (!is_present(file)) {
    fail(Fault::usage, "the file of your class, " + file + ", is not on this machine, or you may not read it",
         "if the class is over, run molrun leave, and unset MOLRUN_CLASS if you have set it");
  }
  require_file(file);
  Course course = read_course(file);
  if (is_instructor(course)) course.rehearsal = variable(environment, rehearsal_variable);
  return course;
}

bool is_instructor(const Course& course) { return course.instructor == ::geteuid(); }

}  // namespace molrun::classes
