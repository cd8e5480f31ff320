#include "cli/class_rules.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "classes/hand_in.hpp"

namespace molrun {
namespace {

std::map<std::string, std::string> defaults_for(const Course& course, const Recipe& recipe) {
  return course.defaults.contains(recipe.name) ? course.defaults.at(recipe.name) : Environment{};
}

// The run's own gpus and cpus are checked as parameters are.
Value check_default(const Course& course, const Recipe& recipe, const std::string& name,
                    const std::string& text) {
  std::vector<Param> params{{.name = "gpus", .type = ParamType::integer, .min = 0, .max = most_gpus},
                            {.name = "cpus", .type = ParamType::integer, .min = 1, .max = most_gpus}};
  params.insert(params.end(), recipe.params.begin(), recipe.params.end());
  const Param* param = find_named(params, name);
  if (param == nullptr) {
    fail(Fault::usage, fmt::format("{}: {} has no parameter '{}'", course.source.string(), recipe.name, name),
         suggest(name, names_of(params)));
  }
  return at_place(fmt::format("{}: {} of {}", course.source.string(), name, recipe.name),
                  [&] { return parse_value(*param, text); });
}

}  // namespace

void enrol(Request& request, const Course& course, bool is_time_typed) {
  request.storage.trusted.push_back(user_name(course.instructor));
  request.storage.class_store = course.settings.store;
  if (course.instructor == ::geteuid()) return;
  request.enrolment = {course.name, course.hand_in, course.most_gpus, course.most_minutes};
  if (course.most_minutes > 0 && request.scheduler == "slurm" && !is_time_typed &&
      minutes_of(request.slurm).value_or(INT64_MAX) > course.most_minutes) {
    request.slurm.values["time"] = std::to_string(course.most_minutes);
  }
  if (course.most_gpus > 0) request.site.cluster.max_running = 1;
}

Recipe as_taught(Recipe recipe, const Course& course) {
  for (const auto& [name, text] : defaults_for(course, recipe)) {
    if (Param* param = find_named(recipe.params, name)) {
      param->default_text = text;
      param->required = false;
    }
  }
  return recipe;
}

void take_class_defaults(const Course& course, const Recipe& recipe, Request& request) {
  for (const auto& [name, text] : defaults_for(course, recipe)) {
    const Value value = check_default(course, recipe, name, text);
    if (find_named(recipe.params, name) == nullptr) {
      std::optional<int>& asked = name == "gpus" ? request.gpus : request.cpus;
      if (!asked) asked = static_cast<int>(std::get<std::int64_t>(value));
    } else if (find_named(request.sweep, name) == nullptr && request.params.emplace(name, text).second) {
      request.enrolment.defaulted.push_back(name);
    }
  }
}

void admit(const Course& course, const Recipe& recipe, Request& request) {
  if (!course.recipes.empty() && !is_one_of(recipe.name, course.recipes)) {
    fail(Fault::usage, course.name + " does not use the recipe " + recipe.name,
         "choose from: " + join(course.recipes, ", "));
  }
  if (!request.gpus && recipe.gpus > 0) request.gpus = recipe.gpus;  // for the student's other runs to count
}

void open_class(const Course& course, const Catalog& catalog) {
  Strings names = course.recipes;
  append(names, keys_of(course.defaults));
  for (const std::string& name : names) {
    const Recipe recipe = at_place(course.source.string(), [&] { return catalog.recipe(name); });
    for (const auto& [key, text] : defaults_for(course, recipe)) check_default(course, recipe, key, text);
  }
  make_folders(course.settings.store);
  if (!course.hand_in.empty()) make_hand_in(course.hand_in);
}

}  // namespace molrun
