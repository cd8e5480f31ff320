#include "analysis/superposition.hpp"

#include <numeric>

#include "analysis/instruction_sets.hpp"

namespace molrun::analysis {
namespace {

// The sums of the `Count` terms of each atom. Short stretches are summed in single precision, eight atoms
// side by side, which the compiler turns into vector instructions.
template <std::size_t Count, typename Terms>
[[gnu::always_inline]] inline std::array<double, Count> sum_over(std::size_t atoms, const Terms& terms_of) {
  constexpr std::size_t lanes = 8;
  constexpr std::size_t stretch = 16 * lanes;
  std::array<double, Count> sums{};
  std::size_t atom = 0;
  while (atom + lanes <= atoms) {
    std::array<std::array<float, lanes>, Count> parts{};
    for (const std::size_t end = std::min(atom + stretch, atoms); atom + lanes <= end; atom += lanes) {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const std::array<float, Count> terms = terms_of(atom + lane);
        for (std::size_t k = 0; k < Count; ++k) parts[k][lane] += terms[k];
      }
    }
    for (std::size_t k = 0; k < Count; ++k) sums[k] += std::reduce(parts[k].begin(), parts[k].end(), 0.0);
  }
  for (; atom < atoms; ++atom) {
    for (std::size_t k = 0; k < Count; ++k) sums[k] += terms_of(atom)[k];
  }
  return sums;
}

using Quaternion = std::array<double, 4>;
using Matrix4 = std::array<Quaternion, 4>;

void rotate(double& first, double& second, double cosine, double sine) {
  const double turned = cosine * first - sine * second;
  second = sine * first + cosine * second;
  first = turned;
}

// Of a symmetric matrix, by Jacobi's rotations. Unlike the quicker ways, they also hold for atoms on a line.
Quaternion leading_eigenvector(Matrix4 m) {
  Matrix4 vectors{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
  bool turned = true;
  for (int sweep = 0; sweep < 50 && turned; ++sweep) {
    turned = false;
    for (std::size_t p = 0; p < 3; ++p) {
      for (std::size_t q = p + 1; q < 4; ++q) {
        if (std::abs(m[p][q]) <= 1e-12 * (std::abs(m[p][p]) + std::abs(m[q][q]))) continue;
        const double ratio = (m[q][q] - m[p][p]) / (2 * m[p][q]);
        const double tangent = std::copysign(1.0, ratio) / (std::abs(ratio) + std::sqrt(ratio * ratio + 1));
        const double cosine = 1 / std::sqrt(tangent * tangent + 1);
        for (std::size_t k = 0; k < 4; ++k) rotate(m[k][p], m[k][q], cosine, tangent * cosine);
        for (std::size_t k = 0; k < 4; ++k) {
          rotate(m[p][k], m[q][k], cosine, tangent * cosine);
          rotate(vectors[p][k], vectors[q][k], cosine, tangent * cosine);
        }
        turned = true;
      }
    }
  }
  std::size_t best = 0;
  for (std::size_t k = 1; k < 4; ++k) best = m[k][k] > m[best][best] ? k : best;
  return vectors[best];
}

Vec3 narrowed(double x, double y, double z) {
  return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
}

}  // namespace

MOLRUN_ALSO_WITH_AVX2
Vec3 centre_of(std::span<const Vec3> positions, std::span<const float> weights) {
  const Vec3 origin = positions.empty() ? Vec3{} : positions.front();  // offsets from it keep more digits
  const auto [x, y, z, total] = sum_over<4>(positions.size(), [&](std::size_t i) {
    const Vec3 moment = weights[i] * (positions[i] - origin);
    return std::array{moment.x, moment.y, moment.z, weights[i]};
  });
  return narrowed(origin.x + x / total, origin.y + y / total, origin.z + z / total);
}

MOLRUN_ALSO_WITH_AVX2
std::array<double, 4> gyration_of(std::span<const Vec3> positions, std::span<const float> weights) {
  const Vec3 centre = centre_of(positions, weights);
  const std::array<double, 4> sums = sum_over<4>(positions.size(), [&](std::size_t i) {
    const Vec3 d = positions[i] - centre;
    return std::array{weights[i] * d.x * d.x, weights[i] * d.y * d.y, weights[i] * d.z * d.z, weights[i]};
  });
  const auto [xx, yy, zz, total] = sums;
  const auto radius = [&](double sum) { return std::sqrt(sum / sums[3]); };
  return {radius(xx + yy + zz), radius(yy + zz), radius(xx + zz), radius(xx + yy)};
}

// Horn, J. Opt. Soc. Am. A4, 629.
MOLRUN_ALSO_WITH_AVX2
Fit fit_onto(std::span<const Vec3> target, std::span<const Vec3> positions, std::span<const float> weights) {
  Fit fit{.from = centre_of(positions, weights), .to = centre_of(target, weights)};
  const auto [xx, xy, xz, yx, yy, yz, zx, zy, zz] =
      sum_over<9>(positions.size(), [&, from = fit.from, to = fit.to](std::size_t i) {
        const Vec3 p = weights[i] * (positions[i] - from);
        const Vec3 t = target[i] - to;
        return std::array{p.x * t.x, p.x * t.y, p.x * t.z, p.y * t.x, p.y * t.y,
                          p.y * t.z, p.z * t.x, p.z * t.y, p.z * t.z};
      });
  const auto [w, x, y, z] = leading_eigenvector({{{xx + yy + zz, yz - zy, zx - xz, xy - yx},
                                                  {yz - zy, xx - yy - zz, xy + yx, zx + xz},
                                                  {zx - xz, xy + yx, yy - xx - zz, yz + zy},
                                                  {xy - yx, zx + xz, yz + zy, zz - xx - yy}}});
  fit.rotation = {narrowed(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
                  narrowed(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
                  narrowed(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y))};
  return fit;
}

MOLRUN_ALSO_WITH_AVX2
double rmsd_between(std::span<const Vec3> a, std::span<const Vec3> b, std::span<const float> weights) {
  const auto [sum, total] = sum_over<2>(a.size(), [&](std::size_t i) {
    return std::array{weights[i] * squared(a[i] - b[i]), weights[i]};
  });
  return std::sqrt(sum / total);
}

}  // namespace molrun::analysis
