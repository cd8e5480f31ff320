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

void fit_jobs_to_limits(plan::Request& request, const catalog::JobOptions& typed) {
  if (!typed.values.contains("memory") && exceeds_class_memory(request)) {
    request.slurm.values["memory"] = fmt::format("{}M", request.enrolment.most_bytes >> 20);
  }
  if (!typed.values.contains("time") && exceeds_class_time(request)) {
    request.slurm.values["time"] = std::to_string(request.enrolment.most_minutes);
  }
  if (runs_one_at_a_time(request)) request.site.cluster.max_running = 1;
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
  fit_jobs_to_limits(request, typed);
}

void renew_limits(const std::optional<Course>& course, plan::Request& request,
                  const catalog::JobOptions& typed) {
  if (!course || is_instructor(*course)) return;
  const plan::Enrolment before = std::exchange(request.enrolment, enrolment_in(*course));
  request.enrolment.defaulted = before.defaulted;
  request.enrolment.hand_in = before.hand_in;
  if (request.cpus && course->most_cpus) request.cpus = std::min(request.cpus, course->most_cpus);
  // A job whose limits were the class's own gets the new ones.
  if (!typed.values.contains("memory") &&
      parse_memory(variable(request.slurm.values, "memory")) >> 20 == before.most_bytes >> 20) {
    request.slurm.values.erase("memory");
  }
  if (!typed.values.contains("time") && catalog::minutes_of(request.slurm) == before.most_minutes) {
    request.slurm.values.erase("time");
  }
  fit_jobs_to_limits(request, typed);
  keep_to_class_cpus(request);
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
  Strings taken;
  for (const std::string& name : request.enrolment.defaulted) {
    taken.push_back(join({name, request.params.at(name)}, "="));
  }
  if (taken.empty()) return;
  say("from the class " + course->name + ": " + join(taken, " ") +
      (is_instructor(*course) && course->rehearsal.empty() ? "; for work of your own, run molrun leave"
                                                           : ""));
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
  if (!course || is_instructor(*course) || course->hand_in.empty() ||
      request.enrolment.hand_in == course->hand_in) {
    return;
  }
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
  if (course->most_minutes > 0 && course->most_minutes < 5) {
    warn("the class's time limit is only " + count_of(course->most_minutes, "minute") +
         "; if hours are meant, write it as 2h or 90m");
  }
  auto readable_by_students = std::make_unique<Umask>(022);
  make_folders(course->settings.store);
  if (!course->hand_in.empty()) make_hand_in(course->hand_in);
  return readable_by_students;
}

}  // namespace molrun::classes
