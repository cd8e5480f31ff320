#include "execution/step_leases.hpp"

#include "execution/gpu_slots.hpp"

namespace molrun::execution {

bool StepLeases::try_take(const plan::Step& step, const std::optional<std::vector<int>>& held_cpus) {
  host::LeaseRequest wanted = plan::lease_request_of(task_, step);
  if (!host::needs_lease(wanted)) return true;
  if (!queued_) {
    wanted.run = run_;
    wanted.shares_cpus = task_.request.cpus && held_cpus;
    if (wanted.shares_cpus) wanted.allowed_cpus = held_cpus.value();
    step_ = step.name;
    queued_ = std::make_unique<host::Lease>(wanted);
  }
  if (step_ != step.name) return false;
  if (step.gpus > 0 && !gpu_slot_ && !task_.execution.allocation) {
    auto slot = try_gpu_slot(task_.request.parent);
    if (!slot) return false;
    gpu_slot_.emplace(std::move(*slot));
  }
  return queued_->try_take();
}

std::unique_ptr<host::Lease> StepLeases::hand_over(const plan::Step& step) {
  return step_ == step.name ? std::move(queued_) : nullptr;
}

void StepLeases::note_ended(const plan::Step& step) {
  if (step.gpus > 0) gpu_slot_.reset();
}

}  // namespace molrun::execution
