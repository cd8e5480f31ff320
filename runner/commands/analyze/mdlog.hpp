// Reading a log of gmx mdrun that the user has named.
#pragma once

#include "analysis/formats/mdlog.hpp"

namespace molrun::commands {

// Fails unless the file is such a log. An empty file passes: its run died before writing anything.
analysis::MdLog read_checked_mdlog(const fs::path& file);

}  // namespace molrun::commands
