// What is to be predicted: from files, folders and lists of pairs.
#pragma once

#include "plan/request.hpp"

namespace molrun::workloads {

// AlphaFold names the chains by these, in turn.
inline constexpr std::string_view chain_letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

// The targets with their names. The parameters that say how to read them are taken out of the request.
plan::Axis read_targets(const Strings& operands, plan::Request& request);

// Puts a single target into the request, or a sweep over several. The request then needs none of the files.
void give_targets(plan::Axis batch, plan::Request& request);

}  // namespace molrun::workloads
