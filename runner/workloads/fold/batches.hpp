// Sharing several targets among runs, so that each run loads the model once for many.
#pragma once

#include "plan/request.hpp"

namespace molrun::workloads {

// The chains of bait and prey for `analyze fold --between`, such as "A,B:C"; empty unless it is a pair.
std::string partners_of(const plan::Target& target);

// Gives each target a folder's name that no other has.
void name_jobs(plan::Targets& targets);

// Puts a single target into the request, or else a sweep. With a `batch_size`, each of its points has up to
// so many targets of one shape and of similar lengths; without, it has one.
void give_targets(plan::Targets targets, std::optional<std::int64_t> batch_size, plan::Request& request);

}  // namespace molrun::workloads
