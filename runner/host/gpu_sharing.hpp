// Noticing who else computes on the GPUs while a step is being timed.
#pragma once

#include <set>
#include <string>

#include "support/files.hpp"

namespace molrun::host {

// Watches for processes outside a step that use the GPUs, since they would distort the step's timing.
class GpuSharingDetector {
 public:
  // `root` is where sys/ is. The step's own processes have this variable with this value.
  GpuSharingDetector(fs::path root, std::string variable, std::string value)
      : root_(std::move(root)), variable_(std::move(variable)), value_(std::move(value)) {}

  // It may be called often, and looks only rarely enough not to disturb the timing.
  void look(double seconds_since_start);

  // On any partition of the card.
  [[nodiscard]] bool has_seen_others_on(const std::string& pci_address) const {
    return shared_.contains(pci_address);
  }

 private:
  fs::path root_;
  std::string variable_;
  std::string value_;
  double next_look_ = 0;
  std::set<int> own_;
  std::set<int> suspects_;
  std::set<std::string> shared_;
};

}  // namespace molrun::host
