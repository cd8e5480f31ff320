// Finding a simulation's files from what the user has named: the files themselves, or a run.
#pragma once

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::commands {

// Each input is a file, RUN:NAME, or a run of gromacs-md, which stands for its production's file with this
// extension. A file that is named twice is listed once.
std::vector<fs::path> simulation_files(const Strings& inputs, const std::string& extension,
                                       const Environment& environment);

}  // namespace molrun::commands
