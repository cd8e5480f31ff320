// A ready system in a folder, such as CHARMM-GUI hands out.
#pragma once

#include <map>

#include "support/files.hpp"

namespace molrun::workloads {

// Sets those of the parameters structure, top, index and stages that the user has not, from the files in the
// folder or in its gromacs/.
void take_system_folder(const fs::path& folder, std::map<std::string, std::string>& params);

}  // namespace molrun::workloads
