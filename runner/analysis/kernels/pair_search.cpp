#include "analysis/kernels/pair_search.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "analysis/instruction_sets.hpp"

namespace molrun::analysis {
namespace {

using Triple = std::array<int, 3>;

std::array<float, 3> axes(Vec3 v) { return {v.x, v.y, v.z}; }

// Points in space, each with the index of the atom that it stands for.
struct PointSet {
  std::vector<Vec3> points;
  std::vector<std::uint32_t> atoms;
};

// The space that atoms are wrapped into. Whatever the box's shape, its images also fill space if it is taken
// for a brick.
struct Brick {
  Box box;
  Vec3 middle;
};

// Around the atoms, so that a molecule in a large box stays in one piece and has no images to look at.
Brick brick_around(std::span<const Vec3> atoms, const Box& box) {
  constexpr std::size_t samples = 32;
  Brick brick{box, atoms.front()};
  for (int round = 0; round < 2; ++round) {
    Vec3 sum;
    for (std::size_t i = 0; i < samples; ++i) {
      sum = sum + nearest_image(atoms[i * atoms.size() / samples] - brick.middle, box);
    }
    brick.middle = brick.middle + 1.0F / samples * sum;
  }
  return brick;
}

PointSet in_brick(std::span<const Vec3> atoms, const Brick& brick) {
  PointSet point_set{{atoms.begin(), atoms.end()}, std::vector<std::uint32_t>(atoms.size())};
  std::iota(point_set.atoms.begin(), point_set.atoms.end(), 0);
  for (Vec3& point : point_set.points) point = image_near(brick.middle, point, brick.box);
  return point_set;
}

// The multiples of `edge` that bring `at` within the cut-off of the stretch of that length around zero.
[[gnu::always_inline]] inline std::pair<int, int> shifts(float at, float edge, float cutoff) {
  if (edge == 0 || std::abs(at) + cutoff < edge / 2) return {0, 0};
  return {static_cast<int>(std::ceil((-edge / 2 - cutoff - at) / edge)),
          static_cast<int>(std::floor((edge / 2 + cutoff - at) / edge))};
}

// The images that come within the cut-off of the brick. Of each two opposite shifts, `one_way` takes one.
MOLRUN_ALSO_WITH_AVX2
PointSet images_of(const PointSet& point_set, const Brick& brick, float cutoff, bool one_way) {
  const auto& [box, middle] = brick;
  PointSet images;
  images.points.reserve(point_set.points.size());
  images.atoms.reserve(point_set.points.size());
  for (std::size_t atom = 0; atom < point_set.points.size(); ++atom) {
    const Vec3 point = point_set.points[atom];
    for (auto [k, last_k] = shifts(point.z - middle.z, box.c.z, cutoff); k <= last_k; ++k) {
      const Vec3 in_layer = point + static_cast<float>(k) * box.c;
      for (auto [j, last_j] = shifts(in_layer.y - middle.y, box.b.y, cutoff); j <= last_j; ++j) {
        const Vec3 in_row = in_layer + static_cast<float>(j) * box.b;
        for (auto [i, last_i] = shifts(in_row.x - middle.x, box.a.x, cutoff); i <= last_i; ++i) {
          if (one_way ? Triple{k, j, i} <= Triple{} : Triple{k, j, i} == Triple{}) continue;
          images.points.push_back(in_row + static_cast<float>(i) * box.a);
          images.atoms.push_back(point_set.atoms[atom]);
        }
      }
    }
  }
  return images;
}

// Cubic cells over one set of points and the cut-off around it. Those along z follow each other.
class Grid {
 public:
  Grid(const PointSet& point_set, float cutoff) {
    std::array<float, 3> high = low_ = axes(point_set.points.front());
    for (const Vec3 point : point_set.points) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        low_[axis] = std::min(low_[axis], axes(point)[axis]);
        high[axis] = std::max(high[axis], axes(point)[axis]);
      }
    }
    // Smaller cells fit the sphere better, but make more ranges than they save distances.
    const double most_cells = static_cast<double>(point_set.points.size()) / 8;
    const auto along = [&](std::size_t axis) { return std::floor((high[axis] - low_[axis]) / side_) + 1.0; };
    side_ = std::max(cutoff / 3.9F, 1e-6F);
    while (along(0) * along(1) * along(2) > std::max(1.0, most_cells)) side_ *= 1.1F;
    reach_ = cutoff / side_ * 1.0001F;
    margin_ = static_cast<int>(reach_) + 1;
    for (std::size_t axis = 0; axis < 3; ++axis) cells_[axis] = static_cast<int>(along(axis)) + 2 * margin_;
  }

  [[nodiscard]] std::size_t size() const { return index({cells_[0], 0, 0}); }

  // For a point beyond the grid, which is near none of its set, this is size().
  [[nodiscard]] std::size_t cell_of(Vec3 point) const {
    Triple cell;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const float at = (axes(point)[axis] - low_[axis]) / side_ + static_cast<float>(margin_);
      if (at < 0 || at >= static_cast<float>(cells_[axis])) return size();
      cell[axis] = static_cast<int>(at);
    }
    return index(cell);
  }

  // The runs of cells that may hold a cell's neighbours, as offsets from it: the first, and one past the
  // last.
  [[nodiscard]] std::vector<std::pair<std::ptrdiff_t, std::ptrdiff_t>> stencil() const {
    const auto gap = [](int cells) { return static_cast<float>(std::max(0, std::abs(cells) - 1)); };
    std::vector<std::pair<std::ptrdiff_t, std::ptrdiff_t>> runs;
    for (int i = -margin_; i <= margin_; ++i) {
      for (int j = -margin_; j <= margin_; ++j) {
        const float left = reach_ * reach_ - gap(i) * gap(i) - gap(j) * gap(j);
        if (left < 0) continue;
        const int k = static_cast<int>(std::sqrt(left)) + 1;
        const std::ptrdiff_t column = (std::ptrdiff_t{i} * cells_[1] + j) * cells_[2];
        runs.emplace_back(column - k, column + k + 1);
      }
    }
    return runs;
  }

 private:
  [[nodiscard]] std::size_t index(Triple cell) const {
    return static_cast<std::size_t>((std::ptrdiff_t{cell[0]} * cells_[1] + cell[1]) * cells_[2] + cell[2]);
  }

  std::array<float, 3> low_{};
  Triple cells_{};
  float side_ = 0;
  float reach_ = 0;  // the cut-off, in cells
  int margin_ = 0;
};

class Builder {
 public:
  // For each cell, and one more, where its points start.
  using Starts = std::vector<std::uint32_t>;

  Builder(const PointSet& home, float cutoff)
      : search_{.cutoff = cutoff}, grid_(home, cutoff), home_(add(home)) {}

  Starts add(const PointSet& point_set) {
    std::vector<std::size_t> cells(point_set.points.size());
    std::ranges::transform(point_set.points, cells.begin(), [&](Vec3 point) { return grid_.cell_of(point); });
    Starts starts(grid_.size() + 1);
    starts[0] = static_cast<std::uint32_t>(search_.points.size());
    for (const std::size_t cell : cells) starts[cell] += cell < grid_.size() ? 1U : 0U;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    search_.points.resize(starts.back());
    search_.atoms.resize(starts.back());
    for (std::size_t i = cells.size(); i-- > 0;) {
      if (cells[i] == grid_.size()) continue;
      const std::uint32_t place = --starts[cells[i]];
      search_.points[place] = point_set.points[i];
      search_.atoms[place] = point_set.atoms[i];
    }
    return starts;
  }

  // With `is_one_set`, the home points are also compared with each other.
  PairSearch pair_with(const std::vector<Starts>& others, bool is_one_set) && {
    const auto stencil = grid_.stencil();
    const auto cells = static_cast<std::ptrdiff_t>(grid_.size());
    for (std::ptrdiff_t cell = 0; cell < cells; ++cell) {
      const auto range = [&](const Starts& starts, std::ptrdiff_t from, std::ptrdiff_t to) {
        const auto start = [&](std::ptrdiff_t offset) {
          return starts[static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(cell + offset, 0, cells))];
        };
        return Range{start(from), start(to)};
      };
      const Range points = range(home_, 0, 1);
      if (points.begin == points.end) continue;
      if (is_one_set) {
        add_range(points);
        close_patches(points, 1);
        for (const auto& [from, to] : stencil) add_range(range(home_, std::max<std::ptrdiff_t>(from, 1), to));
      }
      for (const Starts& starts : others) {
        for (const auto& [from, to] : stencil) add_range(range(starts, from, to));
      }
      close_patches(points, is_one_set ? 2 : 1);
    }
    return std::move(search_);
  }

 private:
  void add_range(Range range) {
    if (range.begin < range.end) search_.ranges.push_back(range);
  }

  // Gives the points the ranges that were added since the last call.
  void close_patches(Range points, std::uint32_t weight) {
    const Range ranges{first_range_, static_cast<std::uint32_t>(search_.ranges.size())};
    first_range_ = ranges.end;
    for (std::uint32_t begin = points.begin; begin < points.end && ranges.begin < ranges.end;
         begin += Patch::most_points) {
      search_.patches.push_back({{begin, std::min(points.end, begin + Patch::most_points)}, ranges, weight});
    }
  }

  PairSearch search_;
  Grid grid_;
  Starts home_;
  std::uint32_t first_range_ = 0;
};

}  // namespace

PairSearch search_within(std::span<const Vec3> atoms, float cutoff, const Box& box) {
  if (atoms.empty()) return {.cutoff = cutoff};
  const Brick brick = brick_around(atoms, box);
  const PointSet point_set = in_brick(atoms, brick);
  Builder builder(point_set, cutoff);
  const std::vector<Builder::Starts> others{builder.add(images_of(point_set, brick, cutoff, true))};
  return std::move(builder).pair_with(others, true);
}

PairSearch search_between(std::span<const Vec3> first, std::span<const Vec3> second, float cutoff,
                          const Box& box) {
  if (first.empty()) return {.cutoff = cutoff};
  const Brick brick = brick_around(first, box);
  const PointSet point_set = in_brick(second, brick);
  Builder builder(in_brick(first, brick), cutoff);
  const std::vector<Builder::Starts> others{builder.add(point_set),
                                            builder.add(images_of(point_set, brick, cutoff, false))};
  return std::move(builder).pair_with(others, false);
}

double candidates_of(const PairSearch& search) {
  double candidates = 0;
  for (const Patch& patch : search.patches) {
    std::uint64_t others = 0;
    for (std::uint32_t i = patch.ranges.begin; i < patch.ranges.end; ++i) {
      others += search.ranges[i].end - search.ranges[i].begin;
    }
    candidates += static_cast<double>(others * (patch.points.end - patch.points.begin));
  }
  return candidates;
}

std::vector<PointPair> close_atoms(const PairSearch& search, Kernels& kernels) {
  std::vector<PointPair> pairs = kernels.close_pairs(search);
  for (PointPair& pair : pairs) {
    const auto [low, high] = std::minmax(search.atoms[pair.first], search.atoms[pair.second]);
    pair = {low, high};
  }
  std::erase_if(pairs, [](PointPair pair) { return pair.first == pair.second; });
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

}  // namespace molrun::analysis
