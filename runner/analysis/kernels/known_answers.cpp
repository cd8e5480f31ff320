#include "analysis/kernels/known_answers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "analysis/kernels/packing.hpp"
#include "analysis/kernels/pair_search.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr float lattice_spacing = 0.25F;

std::vector<Vec3> cubic_lattice(int side) {
  const int count = side * side * side;
  std::vector<Vec3> points;
  points.reserve(static_cast<std::size_t>(count));
  const auto at = [&](int index) { return lattice_spacing * static_cast<float>(index % side); };
  for (int i = 0; i < count; ++i) points.push_back({at(i), at(i / side), at(i / side / side)});
  return points;
}

void require_answer(const Kernels& kernels, const std::string& what, double found, double known,
                    double slack = 0) {
  if (std::abs(found - known) <= slack) return;
  fail(Fault::machine, fmt::format("{} gives {:g} for {}, and not {:g}", kernels.name(), found, what, known),
       "check the hardware; if other programs give correct results on it, report this as a bug in molrun");
}

// Each point of a periodic cubic lattice has 6, 12, 8 and 6 neighbours at 1, √2, √3 and 2 spacings.
void require_lattice_shells(Kernels& kernels) {
  constexpr int side = 12;
  constexpr float edge = side * lattice_spacing;
  const std::vector<Vec3> points = cubic_lattice(side);
  const auto count = static_cast<double>(points.size());
  const PairSearch search = search_within(points, 0.53F, {{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}});
  std::vector<std::uint64_t> bins(55);
  kernels.count_distances(search, 0.01F, bins);
  std::map<std::size_t, double> shells{{25, 6}, {35, 12}, {43, 8}, {50, 6}};
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    require_answer(kernels, fmt::format("a lattice's distances of 0.{:02} nm", bin),
                   static_cast<double>(bins[bin]), count * shells[bin]);
  }
  require_answer(kernels, "a lattice's contacts", static_cast<double>(close_atoms(search, kernels).size()),
                 count * 32 / 2);
}

// Along an axis, each point has one neighbour ahead. Spheres that just reach their neighbours' centres leave
// no gap, and those that do not touch bury nothing.
void require_lattice_bonds_and_surfaces(Kernels& kernels) {
  constexpr int side = 6;
  constexpr float edge = side * lattice_spacing;
  const std::vector<Vec3> points = cubic_lattice(side);
  const auto count = static_cast<double>(points.size());
  const PairSearch search = search_between(points, points, 0.49F, {{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}});
  const std::vector<Vec3> directions(points.size(), {0, 1, 0});
  require_answer(kernels, "a lattice's hydrogen bonds",
                 static_cast<double>(kernels.hydrogen_bonds(search, directions, 0.9F).size()), count);
  for (const auto& [radius, known] : {std::pair(0.245F, dots_on_a_sphere), {0.12F, 0}}) {
    std::vector<std::uint32_t> buried(points.size());
    kernels.bury_dots(search, std::vector<float>(search.points.size(), radius), buried);
    for (const std::uint32_t dots : buried) {
      require_answer(kernels, "the buried dots of a lattice's surface", std::popcount(dots), known);
    }
  }
}

// Vector i begins with i ones, so its product with a later one is i.
void require_staircase_products(Kernels& kernels) {
  constexpr std::size_t count = 300;
  std::vector<float> vectors(count * count);
  for (std::size_t i = 0; i < count; ++i) std::fill_n(&vectors[i * count], i, 1);
  std::vector<double> sums(count * count);
  kernels.add_dot_products(vectors, count, sums);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = i; j < count; ++j) {
      require_answer(kernels, "a covariance", sums[i * count + j], static_cast<double>(i));
    }
  }
}

// Two copies of a shape, however they are turned, have an RMSD of the difference of their radii of gyration.
void require_scaled_rmsds(Kernels& kernels) {
  constexpr int side = 5;
  constexpr std::size_t structures = 70;
  constexpr double growth = 0.02;
  const double radius = lattice_spacing * std::sqrt((side * side - 1) / 4.0);
  Ensemble ensemble;
  for (std::size_t i = 0; i < structures; ++i) {
    const auto angle = static_cast<float>(i);
    std::vector<Vec3> points = cubic_lattice(side);
    for (Vec3& point : points) {
      point = static_cast<float>(1 + growth * angle) *
              Vec3{point.x * std::cos(angle) - point.y * std::sin(angle),
                   point.x * std::sin(angle) + point.y * std::cos(angle), point.z};
    }
    add_structure(ensemble, points, std::vector<float>(points.size(), 1));
  }
  std::vector<float> matrix(structures * structures);
  kernels.rmsd_matrix(ensemble, matrix);
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    const std::size_t apart =
        std::max(i / structures, i % structures) - std::min(i / structures, i % structures);
    require_answer(kernels, "the RMSD of two cubes", matrix[i], radius * growth * static_cast<double>(apart),
                   1e-3);
  }
}

// Sequence i begins with i changed letters, so it differs from sequence j in |i - j| columns.
void require_similar_counts(Kernels& kernels) {
  constexpr std::size_t count = 300;
  constexpr std::size_t reach = 40;
  Sequences sequences;
  for (std::size_t i = 0; i < count; ++i) {
    add_sequence(sequences, std::string(i, 'W') + std::string(count - i, 'A'));
  }
  const std::vector<std::uint32_t> similar = kernels.count_similar(sequences, reach);
  for (std::size_t i = 0; i < count; ++i) {
    require_answer(kernels, "a count of similar sequences", similar.at(i),
                   static_cast<double>(std::min(i, reach) + 1 + std::min(count - 1 - i, reach)));
  }
}

}  // namespace

void require_known_answers(Kernels& kernels) {
  require_lattice_shells(kernels);
  require_lattice_bonds_and_surfaces(kernels);
  require_staircase_products(kernels);
  require_scaled_rmsds(kernels);
  require_similar_counts(kernels);
}

}  // namespace molrun::analysis
