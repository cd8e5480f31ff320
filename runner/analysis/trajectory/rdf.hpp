// The radial distribution function, binned and normalised as `gmx rdf` does it.
#pragma once

#include "analysis/kernels/backend.hpp"
#include "analysis/trajectory/topology.hpp"

namespace molrun {

struct RdfJob {
  AtomList centres;
  AtomList atoms;
  float rmax = 0;  // zero for nearly as far as the box allows
  float bin = 0.002F;
};

class Rdf {
 public:
  // For so many frames. `tightest` is the box among theirs that allows the shortest cut-off.
  Rdf(RdfJob job, std::size_t frames, const Box& first, const Box& tightest, Backend& backend);

  void add(std::span<const Vec3> positions, const Box& box);

  // Takes over what the other has counted.
  void absorb(Rdf& other);

  // At each multiple of the bin's width, from zero.
  [[nodiscard]] std::vector<double> values() const;

  [[nodiscard]] const RdfJob& job() const { return job_; }

 private:
  RdfJob job_;
  Kernels* kernels_;
  std::vector<std::uint64_t> counts_;  // and one more, for the half bin at the end
  double inverse_volumes_ = 0;
};

}  // namespace molrun
