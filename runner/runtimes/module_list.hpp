// The list of modules that Lmod and Environment Modules print.
#pragma once

#include "support/text.hpp"

namespace molrun::runtimes {

// The names in the output of `module -t avail` that have the word in them, in any case.
Strings parse_module_list(std::string_view text, const std::string& word);

}  // namespace molrun::runtimes
