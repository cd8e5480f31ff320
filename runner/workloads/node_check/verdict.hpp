// From the results of node-check's steps to pass or fail, with the reasons.
#pragma once

#include "workloads/node_check/node.hpp"

namespace molrun::workloads {

// The steps that involve all devices. A check of one device has a step that device_step() names.
inline constexpr const char* copies_step = "copies";
inline constexpr const char* all_reduce_step = "all-reduce";

// "pytorch-3". `place` counts among the run's GPUs.
std::string device_step(const std::string& check, int place);

// The places of the devices that have not failed PyTorch's check. The copies and the all-reduce use only
// these, and count them from 0.
std::vector<int> working_devices(const plan::WorkContext& context);

// The metrics by which a sweep compares nodes.
std::vector<plan::SpeedCheck> node_speeds(const Values& params);

// Once all steps have ended, gives the work its tables, metrics and headline, and its failure if there is
// one.
void judge_node(const CheckedNode& node, const plan::WorkContext& context, plan::Work& work);

}  // namespace molrun::workloads
