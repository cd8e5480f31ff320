// What is to be predicted: from files, folders and lists of pairs.
#pragma once

#include "plan/request.hpp"

namespace molrun {

// AlphaFold names the chains by these, in turn.
inline constexpr std::string_view chain_letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

// A target's item is its chains, with colons between them. The request gets one, or a sweep over `target`.
// From then on it needs none of the files.
void read_targets(const Strings& operands, Request& request);

}  // namespace molrun
