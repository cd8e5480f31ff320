// molrun extend
#pragma once

#include "commands/resume.hpp"

namespace molrun::commands {

// Resumes a finished simulation until it has the length in the command's options.
RunResult extend_named_run(const ResumeCommand& command, const plan::World& world);

}  // namespace molrun::commands
