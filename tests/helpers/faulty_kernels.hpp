// The CPU's kernels, with a fault in one of them, for testing what has to catch such faults.
#pragma once

#include <algorithm>

#include "analysis/kernels/cpu/cpu.hpp"
#include "helpers/layers.hpp"

namespace molrun {

// The result of the kernel that `fault` names is changed a little.
class FaultyKernels : public Kernels {
 public:
  static constexpr std::array faults{"distances",  "contacts", "hydrogen bonds", "surface",
                                     "covariance", "RMSD",     "similar"};

  explicit FaultyKernels(std::string fault) : fault_(std::move(fault)) {}

  [[nodiscard]] std::string name() const override { return "it"; }
  void count_distances(const PairSearch& search, float bin, std::span<std::uint64_t> counts) override {
    cpu_->count_distances(search, bin, counts);
    if (fault_ == "distances") ++counts[7];
  }
  std::vector<PointPair> close_pairs(const PairSearch& search) override {
    std::vector<PointPair> pairs = cpu_->close_pairs(search);
    if (fault_ == "contacts") pairs.resize(pairs.size() * 9 / 10);
    return pairs;
  }
  std::vector<PointPair> hydrogen_bonds(const PairSearch& search, std::span<const Vec3> directions,
                                        float least_cosine) override {
    std::vector<PointPair> bonds = cpu_->hydrogen_bonds(search, directions, least_cosine);
    if (fault_ == "hydrogen bonds") bonds.pop_back();
    return bonds;
  }
  void bury_dots(const PairSearch& search, std::span<const float> radii,
                 std::span<std::uint32_t> buried) override {
    cpu_->bury_dots(search, radii, buried);
    if (fault_ == "surface") buried[3] ^= 0xFFU;
  }
  void add_dot_products(std::span<const float> vectors, std::size_t count, std::span<double> sums) override {
    cpu_->add_dot_products(vectors, count, sums);
    if (fault_ == "covariance") sums[5] += 0.001;
  }
  void rmsd_matrix(const Ensemble& ensemble, std::span<float> matrix) override {
    cpu_->rmsd_matrix(ensemble, matrix);
    if (fault_ == "RMSD") matrix[100] = NAN;
  }
  std::vector<std::uint32_t> count_similar(const Sequences& sequences, std::uint32_t most) override {
    return cpu_->count_similar(sequences, fault_ == "similar" ? most + 1 : most);
  }

 private:
  std::string fault_;
  std::unique_ptr<Kernels> cpu_ = std::move(cpu_kernels(1).front());
};

}  // namespace molrun
