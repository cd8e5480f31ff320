// What is to be predicted: from the command's files, sample sheet, pairs and edits.
#pragma once

#include "plan/request.hpp"

namespace molrun::workloads {

// The parameters that say how to read and change them are taken out of the request, and so are sweeps over
// those.
plan::Targets read_targets(const Strings& operands, plan::Request& request);

}  // namespace molrun::workloads
