// What node-check learns of a node before it runs anything.
#pragma once

#include "host/gpus.hpp"
#include "plan/task.hpp"

namespace molrun::workloads {

// The node that is being checked. On a login node, little is known of it yet.
struct CheckedNode {
  std::string name;
  std::vector<host::Gpu> gpus;  // those that the run checks
  std::string hardware;         // equal for nodes that should be equally fast
  Strings missing;              // for each sign that a GPU is missing, a sentence
  Strings unchecked;            // the names of its other GPUs
};

CheckedNode inspect_node(const plan::Task& task, const Environment& environment);

// "GPU 3", or "CPU" for a run without GPUs. `place` counts among the run's GPUs.
std::string device_name(const CheckedNode& node, int place);

}  // namespace molrun::workloads
