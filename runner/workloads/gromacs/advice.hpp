// What to tell a user whose GROMACS is too old, too slow or without MPI. For a run with GPUs, it never names
// an image that is only for CPUs.
#pragma once

#include "plan/task.hpp"
#include "plan/world.hpp"

namespace molrun::workloads {

// How to get a GROMACS of 2026 or later for the run's hardware.
std::string how_to_get_newer(const plan::Task& task, const plan::World& world);

// How to get a GROMACS with MPI for the run's hardware.
std::string how_to_get_mpi(const plan::Task& task);

// A sentence with the command that repeats the run with a build for HIP, in place of one for OpenCL. Empty if
// there is none to give.
std::string how_to_get_hip(const plan::Task& task, const plan::World& world);

}  // namespace molrun::workloads
