// Joining a class once, so that it holds in every later shell and notebook.
#pragma once

#include "classes/course.hpp"
#include "support/error.hpp"

namespace molrun::classes {

// Sets MOLRUN_CLASS to the class that the user has joined, unless it is set already. Set to nothing, it takes
// one command out of the class.
Environment with_joined_class(Environment environment);

// `path` is the class's file, or a folder with a class.yaml. It replaces any class joined before.
Course join_class(const fs::path& path, const Environment& environment);

// Returns the file of the class that was left; empty if the user was in none.
fs::path leave_class(const Environment& environment);

// Lets a student's instructor see the error that has kept a run from starting. It never fails.
void tell_instructor(const Problem& problem, const Environment& environment);

}  // namespace molrun::classes
