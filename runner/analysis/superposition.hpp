// The weighted centre and size of a structure, and the motion that superimposes it on another.
#pragma once

#include <array>
#include <span>

#include "analysis/geometry.hpp"

namespace molrun::analysis {

Vec3 centre_of(std::span<const Vec3> positions, std::span<const float> weights);

// The radius of gyration, and then the radii about x, y and z.
std::array<double, 4> gyration_of(std::span<const Vec3> positions, std::span<const float> weights);

// A rigid motion: it moves the centre `from` to the origin, rotates, and moves the origin to `to`.
struct Fit {
  Vec3 from;
  std::array<Vec3, 3> rotation;  // its rows
  Vec3 to;

  [[nodiscard]] Vec3 apply(Vec3 position) const {
    const Vec3 d = position - from;
    return Vec3{dot(rotation[0], d), dot(rotation[1], d), dot(rotation[2], d)} + to;
  }

  [[nodiscard]] Fit inverse() const {
    const auto& [a, b, c] = rotation;
    return {to, {{{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}}}, from};
  }
};

// The motion that gives `positions` the least weighted RMSD from `target`. It never mirrors.
Fit fit_onto(std::span<const Vec3> target, std::span<const Vec3> positions, std::span<const float> weights);

// The weighted RMSD, without any fitting.
double rmsd_between(std::span<const Vec3> a, std::span<const Vec3> b, std::span<const float> weights);

}  // namespace molrun::analysis
