// Giving a run the output of an earlier one, which the user names as RUN:NAME.
#pragma once

#include "execution/run_folder.hpp"

namespace molrun::runs {

// The output's absolute path. Fails unless the run has succeeded, and still has it.
fs::path named_output_of(const execution::Record& record, const std::string& name);

// The output's path if the text is RUN:NAME and no file's name; or else the text itself.
std::string resolve_run_output(const std::string& text, const Environment& environment);

// The same for each parameter that takes a file or a folder, swept or not.
void resolve_run_outputs(plan::Request& request, const catalog::Recipe& recipe,
                         const Environment& environment);

}  // namespace molrun::runs
