// Each parser that molrun has of its own, as a function of bytes. Whatever those are, it returns, or it fails
// with an Error.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "helpers/layers.hpp"

namespace molrun {

// By the name of their folder in corpus/.
const std::map<std::string, void (*)(std::string_view)>& parsers();

}  // namespace molrun
