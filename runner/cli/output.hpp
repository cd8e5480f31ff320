// Results on stdout, in the forms that several commands share.
#pragma once

#include <string_view>

#include "cli/arguments.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun {

void print(std::string_view text);

// A script or a log: exactly, except that on a terminal it cannot hide a part of itself.
void print_as_it_is(std::string_view text);

// How `run` and `resume` end. Returns the exit code.
int print_outcome(const Outcome& outcome, const Arguments& arguments);

void print_status(const Record& record, const Arguments& arguments);

}  // namespace molrun
