#include "analysis/kernels/gpu/driver.hpp"

#include <mutex>

#include "analysis/kernels/gpu/memory.hpp"
#include "analysis/kernels/hip/arguments.hpp"
#include "analysis/kernels/surface_dots.hpp"
#include "analysis/parallel.hpp"

namespace molrun::analysis::gpu {
namespace {

static_assert(letter_planes == Sequences::planes && sizeof(Vec3) == 3 * sizeof(float) &&
              sizeof(PointPair) == 2 * sizeof(unsigned));

// Enough to fill any GPU, and few enough for a kernel to end within seconds.
constexpr std::uint32_t most_pair_blocks = 4096;
constexpr std::uint32_t most_structures = 4096;
constexpr std::uint32_t most_sequences = 131072;

std::uint32_t size_of(Range range) { return range.end - range.begin; }

// Patches that follow each other, and the stretches of the points and the ranges that they use.
struct Run {
  Range patches;
  Range points;
  Range ranges;

  // A crowded cell's points come again in later patches, so the next need not begin after these.
  [[nodiscard]] Run with_next(const Patch& next) const {
    return {{patches.begin, patches.end + 1},
            {std::min(points.begin, next.points.begin), std::max(points.end, next.points.end)},
            {ranges.begin, next.ranges.end}};
  }

  [[nodiscard]] std::size_t bytes() const {
    return size_of(patches) * sizeof(Patch) + size_of(points) * sizeof(Vec3) +
           size_of(ranges) * sizeof(Range);
  }
};

// For hydrogen bonds, where a point's partners have to lie. Without directions, they may lie anywhere.
struct Cones {
  std::span<const Vec3> directions;
  float least_cosine = 0;
};

// Gives the patches a third of the room, and the window another. The last is for results.
template <typename Visit>
void for_each_window(const PairSearch& search, std::size_t room, const Visit& visit) {
  const auto points = static_cast<std::uint32_t>(search.points.size());
  const auto width =
      static_cast<std::uint32_t>(std::clamp<std::size_t>(room / 3 / sizeof(Vec3), 1, points + 1));
  for (std::uint32_t next = 0; next < search.patches.size();) {
    Run run{{next, next + 1}, search.patches[next].points, search.patches[next].ranges};
    while (++next < search.patches.size() && run.with_next(search.patches[next]).bytes() <= room / 3) {
      run = run.with_next(search.patches[next]);
    }
    for (std::uint32_t start = 0; start < points; start += width) {
      visit(run, Range{start, std::min(start + width, points)});
    }
  }
}

// Cuts the upper half of a square matrix into the largest parts for which `bytes_for` their side has room.
template <typename Bytes, typename Visit>
void for_each_part(std::size_t size, std::uint32_t step, std::size_t room, const Bytes& bytes_for,
                   const Visit& visit) {
  const auto count = static_cast<std::uint32_t>(size);
  step = std::min(step, count);
  while (step > 1 && bytes_for(std::size_t{step}) > room) step = (step + 1) / 2;
  for (std::uint32_t row = 0; row < count; row += step) {
    for (std::uint32_t column = row; column < count; column += step) {
      visit(Range{row, std::min(row + step, count)}, Range{column, std::min(column + step, count)});
    }
  }
}

Grid tiles(Range rows, Range columns, unsigned tile) {
  return {(size_of(columns) + tile - 1) / tile, (size_of(rows) + tile - 1) / tile};
}

// Writes a part of the upper half of the matrix, and its mirror image. That is done a few rows at a time, or
// each cell of the mirror image would miss the cache.
void place_part(const float* part, Range rows, Range columns, std::span<float> matrix, std::size_t size,
                int threads) {
  constexpr std::size_t band = 16;
  parallel_for(threads, (size_of(rows) + band - 1) / band, [&](std::size_t index) {
    const std::size_t top = rows.begin + index * band;
    for (std::size_t j = std::max<std::size_t>(top, columns.begin); j < columns.end; ++j) {
      for (std::size_t i = top; i < std::min<std::size_t>({top + band, rows.end, j + 1}); ++i) {
        matrix[i * size + j] = matrix[j * size + i] =
            i == j ? 0 : part[(i - rows.begin) * size_of(columns) + j - columns.begin];
      }
    }
  });
}

class Driver final : public Kernels {
 public:
  Driver(const GpuCode& code, int threads, std::size_t most_bytes)
      : device_(code),
        threads_(threads),
        arena_(device_, std::min(most_bytes, device_.free_bytes() / 10 * 8)) {}

  [[nodiscard]] std::string name() const override { return "GPU " + device_.name(); }

  void count_distances(const PairSearch& search, float bin, std::span<std::uint64_t> counts) override {
    const auto turn = take_turn();
    std::vector<Count> more(counts.size());
    for_each_window(search, arena_.room(), [&](const Run& patches, Range window) {
      const auto [batch, sums] = stage<Count>(search, patches, window, {counts.size()});
      device_.clear(sums, counts.size());
      device_.run({batch.blocks}, CountDistances{batch, 1 / bin, static_cast<unsigned>(counts.size()), sums});
      device_.download(more.data(), sums, more.size());
      for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += more[i];
    });
  }

  std::vector<PointPair> close_pairs(const PairSearch& search) override { return list_pairs(search, {}); }

  std::vector<PointPair> hydrogen_bonds(const PairSearch& search, std::span<const Vec3> directions,
                                        float least_cosine) override {
    return list_pairs(search, {directions, least_cosine});
  }

  void bury_dots(const PairSearch& search, std::span<const float> radii,
                 std::span<std::uint32_t> buried) override {
    const auto turn = take_turn();
    for_each_window(search, arena_.room() / 4 * 3, [&](const Run& patches, Range window) {
      const std::size_t count = size_of(patches.points);
      const auto [batch, own, others, dots, bits] = stage<float, float, Vec3, std::uint32_t>(
          search, patches, window, {count, size_of(window), dots_on_a_sphere, count});
      device_.upload(own, &radii[patches.points.begin], count);
      device_.upload(others, &radii[window.begin], size_of(window));
      device_.upload(dots, surface_dots().data(), dots_on_a_sphere);
      device_.upload(bits, &buried[patches.points.begin], count);
      device_.run({batch.blocks}, BuryDots{batch, own, others, reinterpret_cast<float*>(dots), bits});
      device_.download(&buried[patches.points.begin], bits, count);
    });
  }

  void add_dot_products(std::span<const float> vectors, std::size_t count, std::span<double> sums) override {
    const auto turn = take_turn();
    const std::size_t length = vectors.size() / count;
    std::vector<double> part;
    const auto bytes_for = [&](std::size_t n) {
      return n * (2 * length * sizeof(float) + n * sizeof(double));
    };
    for_each_part(count, most_structures, arena_.room(), bytes_for, [&](Range rows, Range columns) {
      const std::size_t width = size_of(columns);
      part.resize(size_of(rows) * width);
      const auto [left, right, products] =
          arena_.arrays<float, float, double>({size_of(rows) * length, width * length, part.size()});
      device_.run(tiles(rows, columns, product_tile),
                  FillProducts{upload_slab(left, vectors.data(), length, rows),
                               upload_slab(right, vectors.data(), length, columns), products});
      device_.download(part.data(), products, part.size());
      for (std::size_t i = rows.begin; i < rows.end; ++i) {
        for (std::size_t j = std::max<std::size_t>(i, columns.begin); j < columns.end; ++j) {
          sums[i * count + j] += part[(i - rows.begin) * width + j - columns.begin];
        }
      }
    });
  }

  void rmsd_matrix(const Ensemble& ensemble, std::span<float> matrix) override {
    const auto turn = take_turn();
    const std::size_t size = ensemble.size();
    const std::size_t length = 3 * ensemble.atoms;
    const auto* all = reinterpret_cast<const float*>(ensemble.positions.data());
    std::vector<float> part;
    const auto bytes_for = [&](std::size_t n) { return n * (2 * length + n + 4) * sizeof(float); };
    for_each_part(size, most_structures, arena_.room(), bytes_for, [&](Range rows, Range columns) {
      const std::size_t height = size_of(rows);
      const std::size_t width = size_of(columns);
      const auto [left, right, left_squares, right_squares, results] =
          arena_.arrays<float, float, double, double, float>(
              {height * length, width * length, height, width, height * width});
      device_.upload(left_squares, &ensemble.squares[rows.begin], height);
      device_.upload(right_squares, &ensemble.squares[columns.begin], width);
      device_.run(tiles(rows, columns, rmsd_tile),
                  FillRmsds{upload_slab(left, all, length, rows), upload_slab(right, all, length, columns),
                            left_squares, right_squares, results});
      part.resize(std::max(part.size(), height * width));
      device_.download(part.data(), results, height * width);
      place_part(part.data(), rows, columns, matrix, size, threads_);
    });
  }

  std::vector<std::uint32_t> count_similar(const Sequences& sequences,
                                           std::uint32_t most_differences) override {
    using Word = std::uint32_t;
    const auto turn = take_turn();
    const std::size_t length = sequences.words * Sequences::planes;
    std::vector<Word> counts(sequences.count, 1);
    const auto bytes_for = [&](std::size_t n) { return 2 * n * (length + 1) * sizeof(Word); };
    for_each_part(sequences.count, most_sequences, arena_.room(), bytes_for, [&](Range rows, Range columns) {
      const std::size_t height = size_of(rows);
      const std::size_t width = size_of(columns);
      const auto [left, right, sums] =
          arena_.arrays<Word, Word, Word>({height * length, width * length, height + width});
      device_.clear(sums, height + width);
      device_.run(tiles(rows, columns, similar_tile),
                  CountSimilar{upload_slab(left, sequences.bits.data(), length, rows),
                               upload_slab(right, sequences.bits.data(), length, columns), most_differences,
                               sums, sums + height});
      std::vector<Word> more(height + width);
      device_.download(more.data(), sums, more.size());
      for (std::size_t i = 0; i < height; ++i) counts[rows.begin + i] += more[i];
      for (std::size_t i = 0; i < width; ++i) counts[columns.begin + i] += more[height + i];
    });
    return counts;
  }

 private:
  // One thread at a time has the GPU.
  std::unique_lock<std::mutex> take_turn() {
    std::unique_lock lock(mutex_);
    device_.use_in_this_thread();
    return lock;
  }

  template <typename Word>
  Slab<Word> upload_slab(Word* to, const Word* all, std::size_t length, Range items) {
    device_.upload(to, all + items.begin * length, size_of(items) * length);
    return {to, length, items.begin, size_of(items)};
  }

  // Uploads a piece of a search, and makes room for further arrays of these lengths.
  template <typename... Items>
  std::tuple<PairBatch, Items*...> stage(const PairSearch& search, const Run& piece, Range window,
                                         const std::array<std::size_t, sizeof...(Items)>& counts) {
    std::array<std::size_t, 4 + sizeof...(Items)> all{size_of(piece.patches), size_of(piece.ranges),
                                                      size_of(piece.points), size_of(window)};
    std::ranges::copy(counts, all.begin() + 4);
    const auto fill = [&](Patch* patches, Range* ranges, Vec3* own, Vec3* others, Items*... more) {
      device_.upload(patches, &search.patches[piece.patches.begin], size_of(piece.patches));
      device_.upload(ranges, &search.ranges[piece.ranges.begin], size_of(piece.ranges));
      device_.upload(own, &search.points[piece.points.begin], size_of(piece.points));
      device_.upload(others, &search.points[window.begin], size_of(window));
      return std::tuple(
          PairBatch{patches, size_of(piece.patches), std::min(size_of(piece.patches), most_pair_blocks),
                    ranges, piece.ranges.begin, reinterpret_cast<float*>(own), piece.points.begin,
                    reinterpret_cast<float*>(others), window, search.cutoff * search.cutoff},
          more...);
    };
    return std::apply(fill, arena_.arrays<Patch, Range, Vec3, Vec3, Items...>(all));
  }

  std::vector<PointPair> list_pairs(const PairSearch& search, const Cones& cones) {
    const auto turn = take_turn();
    std::vector<PointPair> pairs;
    for_each_window(search, arena_.room() / 4 * 3, [&](const Run& patches, Range window) {
      add_pairs(search, cones, patches, window, 16 * std::size_t{size_of(patches.points)}, pairs);
    });
    return pairs;
  }

  // If there are more than expected, it tries again: with more room, or else with half the window at a time.
  void add_pairs(const PairSearch& search, const Cones& cones, const Run& patches, Range window,
                 std::size_t expected, std::vector<PointPair>& pairs) {
    const std::size_t points = size_of(patches.points);
    const std::size_t most = std::max(arena_.room() / 4 / sizeof(PointPair), points);
    const std::size_t room = std::min(expected, most);
    const auto [batch, results, counter, directions] =
        stage<PointPair, Count, Vec3>(search, patches, window, {room, 1, points});
    device_.clear(counter, 1);
    const ListPairs list{batch, room, reinterpret_cast<unsigned*>(results), counter};
    if (cones.directions.empty()) {
      device_.run({batch.blocks}, list);
    } else {
      device_.upload(directions, &cones.directions[patches.points.begin], points);
      device_.run({batch.blocks},
                  ListHydrogenBonds{list, reinterpret_cast<float*>(directions), cones.least_cosine});
    }
    Count found = 0;
    device_.download(&found, counter, 1);
    if (found <= room) {
      pairs.resize(pairs.size() + found);
      device_.download(std::span(pairs).last(found).data(), results, found);
    } else if (found <= most) {
      add_pairs(search, cones, patches, window, found, pairs);
    } else {
      const std::uint32_t middle = window.begin + size_of(window) / 2;
      add_pairs(search, cones, patches, {window.begin, middle}, most, pairs);
      add_pairs(search, cones, patches, {middle, window.end}, most, pairs);
    }
  }

  DeviceContext device_;
  int threads_;
  std::mutex mutex_;
  Arena arena_;
};

}  // namespace
}  // namespace molrun::analysis::gpu

namespace molrun::analysis {

std::unique_ptr<Kernels> gpu_kernels(const GpuCode& code, int threads, std::size_t most_bytes) {
  return std::make_unique<gpu::Driver>(code, threads, most_bytes);
}

}  // namespace molrun::analysis
