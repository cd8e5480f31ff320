// What a request means on this machine: the runtime, the software and the GPUs, which have to fit each other.
#pragma once

#include <memory>

#include "host/leases/lease.hpp"
#include "plan/request.hpp"
#include "plan/world.hpp"
#include "runtimes/runtime.hpp"
#include "store/image_chain.hpp"

namespace molrun {

struct Equipment {
  std::unique_ptr<Runtime> runtime;
  ImageChain image;  // empty if the runtime uses none
  HostSetup setup;   // for that case
  Wish wish;         // for all the GPUs and CPUs that the request names
  double share = 1;  // of the machine's GPUs
  Strings notes;     // why it is this
  Strings warnings;
  std::vector<Problem> problems;  // what this machine lacks
};

// Reads, but starts nothing and writes nothing.
Equipment choose_equipment(const Request& request, const World& world);

// Those that were asked for, or else as large a share of them as of the GPUs.
int cpus_for(const Equipment& equipment, const Machine& machine);

// Gives the launch its software, and exactly what was granted.
void equip(Launch& launch, const Equipment& equipment, const Grant& grant);

}  // namespace molrun
