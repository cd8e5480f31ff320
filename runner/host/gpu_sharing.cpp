#include "host/gpu_sharing.hpp"

#include "host/gpus.hpp"
#include "host/processes.hpp"

namespace molrun::host {

// A process counts when it is seen twice, since the driver still lists one that has just ended.
void GpuSharingDetector::look(double seconds_since_start) {
  if (seconds_since_start < next_look_) return;
  const std::vector<Gpu> gpus = survey_gpus(root_).gpus;
  for (const int pid : marked_processes(variable_, value_)) own_.insert(pid);
  std::set<int> strangers;
  for (const Gpu& gpu : gpus) {
    for (const GpuUser& user : gpu.users) {
      if (own_.contains(user.pid)) continue;
      strangers.insert(user.pid);
      if (suspects_.contains(user.pid)) shared_.insert(gpu.pci_address);
    }
  }
  next_look_ = seconds_since_start + (strangers == suspects_ ? 5 : 0.9);
  suspects_ = strangers;
}

}  // namespace molrun::host
