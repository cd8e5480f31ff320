// Printing results to stdout, in the forms that several commands share.
#pragma once

#include <string_view>

#include "cli/arguments.hpp"
#include "commands/run.hpp"

namespace molrun::cli {

void print(std::string_view text);

// Prints a script or a log unchanged. On a terminal it masks control characters, which could hide part of the
// text.
void print_as_it_is(std::string_view text);

// These two return molrun's exit code.
int print_result(const commands::RunResult& result, const Arguments& arguments);
int print_outcome(const runs::Outcome& outcome, const Arguments& arguments);

void print_plan(const commands::RunPreview& preview, const Arguments& arguments);

void print_status(const execution::Record& record, const Arguments& arguments);

}  // namespace molrun::cli
