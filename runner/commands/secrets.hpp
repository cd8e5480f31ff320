// Keeping passwords and tokens out of the record.
#pragma once

#include "plan/request.hpp"

namespace molrun::commands {

// Moves the request's variables that look like secrets into molrun's own environment. The request keeps only
// their names.
void take_out_secrets(plan::Request& request);

// Shortens each --env NAME=VALUE of a secret to --env NAME.
Strings without_secrets(Strings args, const Strings& secrets);

}  // namespace molrun::commands
