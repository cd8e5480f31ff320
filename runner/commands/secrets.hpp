// Keeping passwords and tokens out of the record.
#pragma once

#include "plan/request.hpp"

namespace molrun {

// Wherever they came from, they go into molrun's own environment, and only their names into the request.
void take_out_secrets(Request& request);

// The command line with only the names of those variables.
Strings without_secrets(Strings args, const Strings& secrets);

}  // namespace molrun
