// GPUs and the machine's load, for people.
#pragma once

#include "host/gpus.hpp"
#include "host/leases/queue.hpp"
#include "host/machine.hpp"
#include "report/document.hpp"

namespace molrun::report {

Table gpu_table(const std::vector<host::Gpu>& gpus, const std::vector<host::Claim>& claims = {});

// The runs that wait for a lease, in the order of the queue.
Table queue_table(const std::vector<host::Claim>& claims);

// "CPU load 3.2 of 64; 120.5 GiB of memory free"
std::string describe_load(const host::Load& load, const host::Machine& machine);

}  // namespace molrun::report
