// Checking the kernels against known answers, as an analysis without input.
#pragma once

#include "commands/analyze/analysis.hpp"

namespace molrun::commands {

Analysis kernels_analysis();

}  // namespace molrun::commands
