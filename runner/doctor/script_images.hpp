// Reading from a shell script which images it runs. Nothing of the script is executed.
#pragma once

#include "support/text.hpp"

namespace molrun {

// Those of its `docker run` and `podman run` commands, in order. It follows plain variables and aliases; what
// only running the script could tell is left out.
Strings images_run_by(const std::string& script);

}  // namespace molrun
