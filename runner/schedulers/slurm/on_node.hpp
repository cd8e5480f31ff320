// What molrun does when a job calls it again.
#pragma once

#include "runs/sessions.hpp"

namespace molrun::schedulers {

// The work of the run's job with this number, from 1, on its first node.
runs::Outcome run_on_first_node(const execution::RunFolder& run, int number, const plan::World& world);

}  // namespace molrun::schedulers
