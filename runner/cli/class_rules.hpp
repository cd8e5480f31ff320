// What a class's file means for a request.
#pragma once

#include "catalog/catalog.hpp"
#include "catalog/course.hpp"
#include "plan/request.hpp"

namespace molrun {

// A time that the student has not typed is cut down to the limit.
void enrol(Request& request, const Course& course, bool is_time_typed);

// With the class's defaults, for the help to show.
Recipe as_taught(Recipe recipe, const Course& course);

void take_class_defaults(const Course& course, const Recipe& recipe, Request& request);

// Fails unless students may run the recipe.
void admit(const Course& course, const Recipe& recipe, Request& request);

// For the instructor: fails on what students would stumble over, and makes the folders.
void open_class(const Course& course, const Catalog& catalog);

}  // namespace molrun
