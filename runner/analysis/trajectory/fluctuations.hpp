// How far each atom strays from its mean position.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "analysis/geometry.hpp"

namespace molrun {

class Fluctuations {
 public:
  explicit Fluctuations(std::size_t atoms) : sums_(atoms) {}

  // Summing the offsets from the reference, not the positions, keeps the digits that matter.
  void add(std::span<const Vec3> fitted, std::span<const Vec3> reference) {
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      const Vec3 offset = fitted[i] - reference[i];
      const Sums terms{offset.x, offset.y, offset.z};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        sums_[i][axis] += terms[axis];
        sums_[i][3] += terms[axis] * terms[axis];
      }
    }
  }

  // Takes over what the other has summed.
  void absorb(Fluctuations& other) {
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      for (std::size_t k = 0; k < 4; ++k) sums_[i][k] += std::exchange(other.sums_[i][k], 0);
    }
  }

  [[nodiscard]] std::vector<double> rmsf(std::size_t frames) const {
    const auto count = static_cast<double>(frames);
    std::vector<double> values;
    values.reserve(sums_.size());
    for (const auto& [x, y, z, squares] : sums_) {
      values.push_back(std::sqrt(std::max(0.0, squares - (x * x + y * y + z * z) / count) / count));
    }
    return values;
  }

 private:
  using Sums = std::array<double, 4>;  // x, y, z, and their squares

  std::vector<Sums> sums_;
};

}  // namespace molrun
