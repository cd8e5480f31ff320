// A GPU for molrun's own kernels, held as a run's step would hold it.
#pragma once

#include "analysis/kernels/gpu/module.hpp"
#include "host/leases/lease.hpp"
#include "plan/world.hpp"

namespace molrun::commands {

// Leases a GPU when an analysis first needs one, and holds it for as long as the object lives.
class GpuClaim {
 public:
  // Unless `may_wait`, take() fails if every GPU is busy.
  GpuClaim(const plan::World& world, bool may_wait) : world_(world), may_wait_(may_wait) {}

  // Makes a free GPU the only one that this process sees, and returns what runs the kernels on it.
  analysis::GpuCode take();

 private:
  const plan::World& world_;
  bool may_wait_;
  std::optional<host::Lease> lease_;
};

}  // namespace molrun::commands
