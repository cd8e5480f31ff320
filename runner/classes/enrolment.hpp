// How membership of a class changes what a command does: settings, defaults and the choice of recipes.
// Each function takes the result of joined_course, and changes nothing for a user who is in no class.
#pragma once

#include <memory>
#include <optional>

#include "catalog/catalog.hpp"
#include "classes/course.hpp"
#include "plan/request.hpp"

namespace molrun::classes {

// The rules for each student of the class.
plan::Enrolment enrolment_in(const Course& course);

// Makes the request trust the instructor's store. For a student, it also records the class's limits and
// hand-in folder in the request, and lowers a Slurm job's time and memory to the class's limits, unless the
// student has `typed` them.
void enrol(const std::optional<Course>& course, plan::Request& request, const catalog::JobOptions& typed);

// For a run that a student resumes: the class's limits as they are now replace those that the run began with.
void renew_limits(const std::optional<Course>& course, plan::Request& request,
                  const catalog::JobOptions& typed);

// Frees a run from the class's limits and from handing in. For a run that only fills caches.
void exempt_from_class(plan::Request& request);

// The recipe with the class's defaults in place of its own, as --help shows it.
catalog::Recipe with_class_defaults(const std::optional<Course>& course, catalog::Recipe recipe);

// Sets the parameters, GPUs and CPUs that the class has defaults for and the user has left open.
void apply_class_defaults(const std::optional<Course>& course, const catalog::Recipe& recipe,
                          plan::Request& request);

// Whether the class lists this recipe, or allows all.
bool class_uses_recipe(const std::optional<Course>& course, const std::string& recipe);

// Fails if a student may not run the recipe. It also writes the recipe's numbers of GPUs and CPUs into a
// student's request, so that the student's later runs can count them.
void admit_to_class(const std::optional<Course>& course, const catalog::Recipe& recipe,
                    plan::Request& request);

// Warns a student who resumes a run that will not be handed in. `run_name` is what the student typed.
void warn_if_begun_outside_class(const std::optional<Course>& course, const plan::Request& request,
                                 const std::string& run_name);

// The class's part of `molrun prepare`. For the instructor, it checks the class's recipes and defaults, makes
// the store and the hand-in folder, and returns a umask under which students can read new files. Keep that
// until everything is prepared.
[[nodiscard]] std::unique_ptr<Umask> prepare_class(const std::optional<Course>& course,
                                                   const catalog::Catalog& catalog);

}  // namespace molrun::classes
