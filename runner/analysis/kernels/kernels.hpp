// The computations that compare all pairs of points, structures or sequences, on the CPU or on a GPU.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/geometry.hpp"
#include "analysis/kernels/patch.hpp"

namespace molrun::analysis {

// The input of a search for near pairs: points sorted into cells, so that a point's neighbours lie in a few
// ranges of indices. A periodic image is a point of its own.
struct PairSearch {
  std::vector<Vec3> points;
  std::vector<std::uint32_t> atoms;  // for each point, the atom that it stands for
  std::vector<Patch> patches;
  std::vector<Range> ranges;
  float cutoff = 0;
};

// The indices of two points that are near each other.
struct PointPair {
  std::uint32_t first = 0;
  std::uint32_t second = 0;

  auto operator<=>(const PointPair&) const = default;  // NOLINT(modernize-use-nullptr)
};

// The input of the RMSD matrix: structures of the same atoms, one after another. Each is centred, and each
// atom is scaled by the square root of its share of the weight.
struct Ensemble {
  std::size_t atoms = 0;
  std::vector<Vec3> positions;
  std::vector<double> squares;  // of each structure, the sum of its squared coordinates

  [[nodiscard]] std::size_t size() const { return squares.size(); }
};

// Aligned sequences, packed for fast comparison. A letter has five bits. For each 32 columns there are five
// words, one for each bit, so a few instructions compare them all. No letter has all five bits set.
struct Sequences {
  static constexpr std::size_t planes = 5;

  std::size_t count = 0;
  std::size_t words = 0;  // of each plane
  std::vector<std::uint32_t> bits;
};

// The interface of the all-pairs computations. The CPU and the GPU each implement it. Several threads may
// call these at once; on the CPU, those that take a PairSearch use only the caller's thread.
class Kernels {
 public:
  virtual ~Kernels() = default;

  [[nodiscard]] virtual std::string name() const = 0;

  // For each pair at a distance above zero and below the cut-off, adds its weight to the bin whose middle is
  // nearest. Bin i has its middle at i * `bin`, and the last takes all that lies beyond.
  virtual void count_distances(const PairSearch& search, float bin, std::span<std::uint64_t> counts) = 0;

  // The pairs that are no farther apart than the cut-off, in any order.
  virtual std::vector<PointPair> close_pairs(const PairSearch& search) = 0;

  // Those of the close pairs whose second point lies ahead of the first, within the angle of this cosine.
  // `directions` has a unit vector for each point of the first set: from a donor to its hydrogen.
  virtual std::vector<PointPair> hydrogen_bonds(const PairSearch& search, std::span<const Vec3> directions,
                                                float least_cosine) = 0;

  // Each point is a sphere with the dots of surface_dots() on it. For each point of the first set, this sets
  // a bit for each dot that lies inside another sphere. The cut-off has to be at least the largest diameter.
  virtual void bury_dots(const PairSearch& search, std::span<const float> radii,
                         std::span<std::uint32_t> buried) = 0;

  // `vectors` holds `count` of one length. Adds the dot product of each two to the square matrix `sums`, on
  // and above its diagonal. What lies below is undefined.
  virtual void add_dot_products(std::span<const float> vectors, std::size_t count,
                                std::span<double> sums) = 0;

  // Fills the square matrix of the RMSDs after superposition.
  virtual void rmsd_matrix(const Ensemble& ensemble, std::span<float> matrix) = 0;

  // For each sequence, how many differ from it in at most `most_differences` columns, itself included.
  virtual std::vector<std::uint32_t> count_similar(const Sequences& sequences,
                                                   std::uint32_t most_differences) = 0;
};

}  // namespace molrun::analysis
