#include "analysis/kernels/trial.hpp"

#include <algorithm>
#include <bit>
#include <random>

#include "analysis/kernels/packing.hpp"
#include "analysis/kernels/pair_search.hpp"
#include "support/error.hpp"
#include "support/time.hpp"

namespace molrun::analysis {
namespace {

// In a cube, and in steps of 1/256, so that every processor gets exactly the same squared distances.
std::vector<Vec3> scattered(std::size_t count, float side, std::mt19937& random) {
  const auto coordinate = [&] {
    return static_cast<float>(random() % static_cast<unsigned>(side * 256)) / 256;
  };
  std::vector<Vec3> points(count);
  for (Vec3& point : points) point = {coordinate(), coordinate(), coordinate()};
  return points;
}

// A distance at the edge of a bin may fall on either side, so the running sums have to agree within that.
bool agree(const std::vector<std::uint64_t>& a, const std::vector<std::uint64_t>& b) {
  std::int64_t lead = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    lead += static_cast<std::int64_t>(a[i] - b[i]);
    if (std::abs(lead) > static_cast<std::int64_t>(4 + b[i] / 100)) return false;
  }
  return lead == 0;
}

bool are_same_pairs(std::vector<PointPair>& a, std::vector<PointPair>& b) {
  for (auto* pairs : {&a, &b}) std::sort(pairs->begin(), pairs->end());
  return a == b;
}

// A dot on the very surface of another sphere may fall on either side.
bool are_same_dots(const std::vector<std::uint32_t>& a, const std::vector<std::uint32_t>& b) {
  std::size_t differences = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    differences += static_cast<std::size_t>(std::popcount(a[i] ^ b[i]));
  }
  return differences <= 2 + a.size() / 1000;
}

}  // namespace

std::vector<std::string> mutants(std::size_t count, std::size_t columns) {
  constexpr std::string_view letters = "ACDEFGHIKLMNPQRSTVWY-";
  std::mt19937 random(1);
  std::vector<std::string> rows(count, std::string(columns, 'A'));
  for (char& letter : rows.at(0)) letter = letters[random() % 20];
  for (std::size_t i = 1; i < count; ++i) {
    rows[i] = rows[random() % i];
    for (std::size_t changes = random() % (columns / 8 + 1); changes > 0; --changes) {
      const std::size_t column = random() % columns;
      rows[i][column] = letters[random() % letters.size()];
    }
  }
  return rows;
}

Trial make_trial(const TrialSize& size) {
  std::mt19937 random(1);
  const float side = std::ceil(std::cbrt(static_cast<float>(size.points) / 33));
  const std::vector<Vec3> points = scattered(size.points, side, random);
  const Box box{{side, 0, 0}, {0, side, 0}, {0, 0, side}};
  Trial trial{.search = search_within(points, size.cutoff, box),
              .spheres = search_between(points, points, 0.5F, box),
              .most_differences = static_cast<std::uint32_t>(size.columns / 5)};
  for (const std::uint32_t atom : trial.spheres.atoms) {
    trial.radii.push_back(0.25F - static_cast<float>(atom % 4) / 64);
    trial.directions.push_back(atom % 2 == 0 ? Vec3{1, 0, 0} : Vec3{0, 0, -1});
  }
  const std::vector<Vec3> shape = scattered(size.atoms, 3, random);
  for (std::size_t i = 0; i < size.structures; ++i) {
    std::vector<Vec3> structure = scattered(size.atoms, 0.3F, random);
    std::ranges::transform(structure, shape, structure.begin(), std::plus());
    add_structure(trial.ensemble, structure, std::vector<float>(size.atoms, 1));
  }
  for (const std::string& row : mutants(size.sequences, size.columns)) add_sequence(trial.sequences, row);
  return trial;
}

std::vector<TrialTime> require_agreement(Kernels& gpu, Kernels& cpu, const Trial& trial) {
  std::vector<TrialTime> times;
  const auto require = [&](const std::string& what, const auto& work, const auto& same) {
    const Stopwatch watch;
    auto on_gpu = work(gpu);
    const double gpu_seconds = watch.seconds();
    auto on_cpu = work(cpu);
    times.push_back({what, gpu_seconds, watch.seconds() - gpu_seconds});
    if (same(on_gpu, on_cpu)) return;
    fail(Fault::machine, gpu.name() + " and the CPU disagree on " + what,
         "use --device cpu, and report this with the ROCm version");
  };
  const auto distances = [&](Kernels& kernels) {
    std::vector<std::uint64_t> counts(static_cast<std::size_t>(trial.search.cutoff / Trial::bin) + 2);
    kernels.count_distances(trial.search, Trial::bin, counts);
    return counts;
  };
  const auto contacts = [&](Kernels& kernels) { return kernels.close_pairs(trial.search); };
  const auto hydrogen_bonds = [&](Kernels& kernels) {
    return kernels.hydrogen_bonds(trial.spheres, trial.directions, 0.8660254F);
  };
  const auto surfaces = [&](Kernels& kernels) {
    std::vector<std::uint32_t> buried(trial.radii.size());
    kernels.bury_dots(trial.spheres, trial.radii, buried);
    return buried;
  };
  const auto products = [&](Kernels& kernels) {
    const std::size_t count = trial.ensemble.size();
    std::vector<double> sums(count * count);
    kernels.add_dot_products({&trial.ensemble.positions.front().x, 3 * trial.ensemble.positions.size()},
                             count, sums);
    for (std::size_t row = 0; row < count; ++row) std::fill_n(&sums[row * count], row, 0);
    return sums;
  };
  const auto rmsds = [&](Kernels& kernels) {
    std::vector<float> matrix(trial.ensemble.size() * trial.ensemble.size());
    kernels.rmsd_matrix(trial.ensemble, matrix);
    return matrix;
  };
  const auto similar = [&](Kernels& kernels) {
    return kernels.count_similar(trial.sequences, trial.most_differences);
  };
  require("distances", distances, agree);
  require("contacts", contacts, are_same_pairs);
  require("hydrogen bonds", hydrogen_bonds, are_same_pairs);
  require("surfaces", surfaces, are_same_dots);
  require("covariances", products, [](const auto& a, const auto& b) {
    return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) < 1e-4; });
  });
  require("RMSDs", rmsds, [](const auto& a, const auto& b) {
    return std::ranges::equal(a, b, [](float x, float y) { return std::abs(x - y) < 2e-5F; });
  });
  require("similar sequences", similar, std::equal_to());
  return times;
}

}  // namespace molrun::analysis
