// Getting the GPUs and cores that a run's steps need.
#pragma once

#include "host/leases/lease.hpp"
#include "plan/plan.hpp"

namespace molrun::execution {

// Acquires leases (exclusive reservations of GPUs and cores) for a run's steps. The run waits for one lease
// at a time, however many of its steps could start.
class StepLeases {
 public:
  explicit StepLeases(const plan::Task& task, std::string run) : task_(task), run_(std::move(run)) {}

  // Whether the step needs no lease, or has now got it. `held_cpus` are those of a step that is running.
  bool try_take(const plan::Step& step, const std::optional<std::vector<int>>& held_cpus);

  // The lease that try_take has just taken; null if the step needs none.
  std::unique_ptr<host::Lease> hand_over(const plan::Step& step);

  void note_ended(const plan::Step& step);
  void leave_queue() { queued_.reset(); }

  // Null unless a step is waiting.
  [[nodiscard]] const host::Lease* queued() const { return queued_.get(); }
  [[nodiscard]] const std::string& queued_step() const { return step_; }

 private:
  const plan::Task& task_;
  std::string run_;
  std::string step_;
  std::unique_ptr<host::Lease> queued_;
  std::optional<File> gpu_slot_;  // of its batch
};

}  // namespace molrun::execution
