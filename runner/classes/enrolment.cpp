#include "classes/enrolment.hpp"

#include <fmt/core.h>

#include "classes/hand_in.hpp"
#include "classes/limits.hpp"
#include "classes/rehearsal.hpp"
#include "support/console.hpp"

namespace molrun::classes {
namespace {

std::map<std::string, std::string> defaults_for(const Course& course, const catalog::Recipe& recipe) {
  return course.defaults.contains(recipe.name) ? course.defaults.at(recipe.name) : Environment{};
}

// A class may also give defaults for gpus and cpus, which are checked like parameters.
Value check_default(const Course& course, const catalog::Recipe& recipe, const std::string& name,
                    const std::string& text) {
  std::vector<catalog::Param> params{
      {.name = "gpus", .type = catalog::ParamType::integer, .min = 0, .max = catalog::most_gpus},
      {.name = "cpus", .type = catalog::ParamType::integer, .min = 1, .max = catalog::most_gpus}};
  params.insert(params.end(), recipe.params.begin(), recipe.params.end());
  const catalog::Param* param = find_named(params, name);
  if (param == nullptr) {
    fail(Fault::usage, fmt::format("{}: {} has no parameter '{}'", course.source.string(), recipe.name, name),
         suggest(name, names_of(params)));
  }
  return at_place(fmt::format("{}: {} of {}", course.source.string(), name, recipe.name),
                  [&] { return catalog::parse_value(*param, text); });
}

void check_recipes_and_defaults(const Course& course, const catalog::Catalog& catalog) {
  Strings names = course.recipes;
  append(names, keys_of(course.defaults));
  for (const std::string& name : names) {
    const catalog::Recipe recipe = at_place(course.source.string(), [&] { return catalog.recipe(name); });
    for (const auto& [key, text] : defaults_for(course, recipe)) check_default(course, recipe, key, text);
  }
}

}  // namespace

plan::Enrolment enrolment_in(const Course& course) {
  return {course.name,      course.rehearsal.empty() ? course.hand_in : rehearsal_hand_in(course.rehearsal),
          course.most_gpus, course.most_minutes,
          course.most_cpus, course.most_bytes};
}

void enrol(const std::optional<Course>& course, plan::Request& request, const catalog::JobOptions& typed) {
  if (!course) return;
  request.storage.trusted.push_back(host::user_name(course->instructor));
  request.storage.class_store = course->settings.store;
  if (is_instructor(*course) && course->rehearsal.empty()) return;
  request.enrolment = enrolment_in(*course);
  if (!typed.values.contains("memory") && exceeds_class_memory(request)) {
    request.slurm.values["memory"] = fmt::format("{}M", course->most_bytes >> 20);
  }
  if (!typed.values.contains("time") && exceeds_class_time(request)) {
    request.slurm.values["time"] = std::to_string(course->most_minutes);
  }
  if (runs_one_at_a_time(request)) request.site.cluster.max_running = 1;
}

void exempt_from_class(plan::Request& request) { request.enrolment = {}; }

catalog::Recipe with_class_defaults(const std::optional<Course>& course, catalog::Recipe recipe) {
  if (!course) return recipe;
  for (const auto& [name, text] : defaults_for(*course, recipe)) {
    if (catalog::Param* param = find_named(recipe.params, name)) {
      param->default_text = text;
      param->required = false;
    }
  }
  return recipe;
}

void apply_class_defaults(const std::optional<Course>& course, const catalog::Recipe& recipe,
                          plan::Request& request) {
  if (!course) return;
  for (const auto& [name, text] : defaults_for(*course, recipe)) {
    const Value value = check_default(*course, recipe, name, text);
    if (find_named(recipe.params, name) == nullptr) {
      std::optional<int>& asked = name == "gpus" ? request.gpus : request.cpus;
      if (name == "gpus" && request.all_gpus) continue;
      if (!asked) asked = static_cast<int>(std::get<std::int64_t>(value));
    } else if (find_named(request.sweep, name) == nullptr && request.params.emplace(name, text).second) {
      request.enrolment.defaulted.push_back(name);
    }
  }
}

bool class_uses_recipe(const std::optional<Course>& course, const std::string& recipe) {
  return !course || course->recipes.empty() || is_one_of(recipe, course->recipes);
}

void admit_to_class(const std::optional<Course>& course, const catalog::Recipe& recipe,
                    plan::Request& request) {
  if (!course || request.enrolment.course.empty()) return;
  if (!class_uses_recipe(course, recipe.name)) {
    fail(Fault::usage, course->name + " does not use the recipe " + recipe.name,
         "choose from: " + join(course->recipes, ", ") + "; for work outside the class, molrun leave");
  }
  if (!plan::names_gpus(request) && recipe.gpus > 0) request.gpus = recipe.gpus;
  keep_to_class_cpus(request);
}

void warn_if_begun_outside_class(const std::optional<Course>& course, const plan::Request& request,
                                 const std::string& run_name) {
  if (!course || is_instructor(*course) || request.enrolment.course == course->name) return;
  warn("this run began outside " + course->name +
       ", and so is not handed in; to hand it in, repeat it with: molrun reproduce " + shell_quote(run_name));
}

std::unique_ptr<Umask> prepare_class(const std::optional<Course>& course, const catalog::Catalog& catalog) {
  if (!course) return nullptr;
  if (!is_instructor(*course)) {
    if (!course->hand_in.empty() && !is_hand_in(course->hand_in)) {
      warn(course->source.string() + " belongs to " + host::user_name(course->instructor) +
           ", so only they can prepare the class; if you teach it, make the file yours");
    }
    return nullptr;
  }
  check_recipes_and_defaults(*course, catalog);
  auto readable_by_students = std::make_unique<Umask>(022);
  make_folders(course->settings.store);
  if (!course->hand_in.empty()) make_hand_in(course->hand_in);
  return readable_by_students;
}

}  // namespace molrun::classes
