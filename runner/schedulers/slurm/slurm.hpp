// Slurm as a scheduler. The other files of this folder do its work.
#pragma once

#include "schedulers/scheduler.hpp"

namespace molrun::schedulers {

const Scheduler& slurm();

}  // namespace molrun::schedulers
