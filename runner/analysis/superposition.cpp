#include "analysis/superposition.hpp"

namespace molrun::analysis {
namespace {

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

Vec3 centre_of(std::span<const Vec3> positions, std::span<const float> weights) {
  double x = 0;
  double y = 0;
  double z = 0;
  double total = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const double weight = weights[i];
    x += weight * positions[i].x;
    y += weight * positions[i].y;
    z += weight * positions[i].z;
    total += weight;
  }
  return narrowed(x / total, y / total, z / total);
}

std::array<double, 4> gyration_of(std::span<const Vec3> positions, std::span<const float> weights) {
  const Vec3 centre = centre_of(positions, weights);
  double xx = 0;
  double yy = 0;
  double zz = 0;
  double total = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Vec3 d = positions[i] - centre;
    xx += weights[i] * d.x * d.x;
    yy += weights[i] * d.y * d.y;
    zz += weights[i] * d.z * d.z;
    total += weights[i];
  }
  const auto radius = [&](double sum) { return std::sqrt(sum / total); };
  return {radius(xx + yy + zz), radius(yy + zz), radius(xx + zz), radius(xx + yy)};
}

// Horn, J. Opt. Soc. Am. A4, 629.
Fit fit_onto(std::span<const Vec3> target, std::span<const Vec3> positions, std::span<const float> weights) {
  Fit fit{.from = centre_of(positions, weights), .to = centre_of(target, weights)};
  std::array<double, 9> sums{};
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Vec3 p = weights[i] * (positions[i] - fit.from);
    const Vec3 t = target[i] - fit.to;
    const std::array<double, 3> left{p.x, p.y, p.z};
    const std::array<double, 3> right{t.x, t.y, t.z};
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += left[k / 3] * right[k % 3];
  }
  const auto [xx, xy, xz, yx, yy, yz, zx, zy, zz] = sums;
  const auto [w, x, y, z] = leading_eigenvector({{{xx + yy + zz, yz - zy, zx - xz, xy - yx},
                                                  {yz - zy, xx - yy - zz, xy + yx, zx + xz},
                                                  {zx - xz, xy + yx, yy - xx - zz, yz + zy},
                                                  {xy - yx, zx + xz, yz + zy, zz - xx - yy}}});
  fit.rotation = {narrowed(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
                  narrowed(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
                  narrowed(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y))};
  return fit;
}

double rmsd_between(std::span<const Vec3> a, std::span<const Vec3> b, std::span<const float> weights) {
  double sum = 0;
  double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    sum += weights[i] * squared(a[i] - b[i]);
    total += weights[i];
  }
  return std::sqrt(sum / total);
}

}  // namespace molrun::analysis
