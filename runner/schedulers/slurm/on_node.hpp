// What molrun does when a job calls it again.
#pragma once

#include "runs/sessions.hpp"

namespace molrun {

// The work of the run's job with this number, from 1, on its first node.
Outcome run_on_first_node(const RunFolder& run, int number, const World& world);

}  // namespace molrun
