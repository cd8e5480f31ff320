// Slurm as a scheduler. The other files of this folder do its work.
#pragma once

#include "schedulers/scheduler.hpp"

namespace molrun {

const Scheduler& slurm();

}  // namespace molrun
