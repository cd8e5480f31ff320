#include "analysis/kernels/surface_dots.hpp"

#include <numbers>

namespace molrun::analysis {

const std::array<Vec3, dots_on_a_sphere>& surface_dots() {
  static const auto all = [] {
    const auto unit = [](Vec3 direction) { return 1 / norm(direction) * direction; };
    // Between the poles, ten corners form a zigzag around the equator.
    const auto corner = [&](std::size_t i) {
      const float angle = static_cast<float>(i) * std::numbers::pi_v<float> / 5;
      return unit({std::cos(angle), std::sin(angle), i % 2 == 0 ? 0.5F : -0.5F});
    };
    std::array<Vec3, dots_on_a_sphere> dots{{{0, 0, 1}, {0, 0, -1}}};
    for (std::size_t i = 0; i < 10; ++i) {
      dots[2 + i] = corner(i);
      dots[12 + i] = unit(corner(i) + corner(i + 1) + corner(i + 2));
      dots[22 + i] = unit(corner(i) + corner(i + 2) + dots[i % 2]);
    }
    return dots;
  }();
  return all;
}

}  // namespace molrun::analysis
