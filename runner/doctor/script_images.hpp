// Reading from a shell script which images it runs. Nothing of the script is executed.
#pragma once

#include "support/text.hpp"

namespace molrun::doctor {

// The images of the script's `docker run` and `podman run` commands, in order. Plain variables and aliases
// are followed. An image that only running the script could reveal is left out.
Strings images_run_by(const std::string& script);

}  // namespace molrun::doctor
