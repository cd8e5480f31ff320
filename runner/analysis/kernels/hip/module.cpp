// The GPU's module: it cuts the work into pieces that fit the GPU's memory, and starts the kernels on them.
#include <mutex>

#include "analysis/kernels/hip/matrix_kernels.hpp"
#include "analysis/kernels/hip/memory.hpp"
#include "analysis/kernels/hip/pair_kernels.hpp"

namespace molrun::gpu {
namespace {

// Enough to fill any GPU, and few enough for a kernel to end within seconds.
constexpr std::uint32_t most_pair_blocks = 4096;
constexpr std::uint32_t most_structures = 8192;
constexpr std::uint32_t most_sequences = 131072;

std::uint32_t size_of(Range range) { return range.end - range.begin; }

// Patches that follow each other have their points and their ranges side by side.
struct Run {
  Range patches;
  Range points;
  Range ranges;

  [[nodiscard]] std::size_t bytes() const {
    return size_of(patches) * sizeof(Patch) + size_of(points) * sizeof(Vec3) +
           size_of(ranges) * sizeof(Range);
  }
};

// Gives the patches a third of the room, and the window another. The last is for results.
template <typename Visit>
void for_each_window(const PairSearch& search, std::size_t room, const Visit& visit) {
  const auto run_of = [&](std::uint32_t first, std::uint32_t last) {
    const Patch& a = search.patches[first];
    const Patch& z = search.patches[last];
    return Run{{first, last + 1}, {a.points.begin, z.points.end}, {a.ranges.begin, z.ranges.end}};
  };
  const auto points = static_cast<std::uint32_t>(search.points.size());
  const auto width =
      static_cast<std::uint32_t>(std::clamp<std::size_t>(room / 3 / sizeof(Vec3), 1, points + 1));
  for (std::uint32_t first = 0, last = 0; first < search.patches.size(); first = ++last) {
    while (last + 1 < search.patches.size() && run_of(first, last + 1).bytes() <= room / 3) ++last;
    for (std::uint32_t start = 0; start < points; start += width) {
      visit(run_of(first, last), Range{start, std::min(start + width, points)});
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

template <typename Word>
Slab<Word> upload_slab(Word* to, const Word* all, std::size_t length, Range items) {
  upload(to, all + items.begin * length, size_of(items) * length);
  return {to, length, items.begin, size_of(items)};
}

dim3 tiles(Range rows, Range columns, unsigned tile) {
  return {(size_of(columns) + tile - 1) / tile, (size_of(rows) + tile - 1) / tile};
}

dim3 blocks_for(const PairBatch& batch) { return {std::min(batch.patch_count, most_pair_blocks)}; }

class Driver final : public Kernels {
 public:
  Driver(std::string name, std::size_t bytes) : name_(std::move(name)), arena_(bytes) {}

  [[nodiscard]] std::string name() const override { return name_; }

  void count_distances(const PairSearch& search, float bin, std::span<std::uint64_t> counts) override {
    const std::lock_guard lock(mutex_);
    for_each_window(search, arena_.room(), [&](const Run& patches, Range window) {
      const auto [batch, unused, sums] = stage(search, patches, window, 0, counts.size());
      run(gpu::count_distances, blocks_for(batch), block_size, batch, 1 / bin,
          static_cast<std::uint32_t>(counts.size()), sums);
      const std::vector<Count> more = download(sums, counts.size());
      for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += more[i];
    });
  }

  std::vector<PointPair> close_pairs(const PairSearch& search) override {
    const std::lock_guard lock(mutex_);
    std::vector<PointPair> pairs;
    for_each_window(search, arena_.room(), [&](const Run& patches, Range window) {
      add_pairs(search, patches, window, 16 * std::size_t{size_of(patches.points)}, pairs);
    });
    return pairs;
  }

  void rmsd_matrix(const Ensemble& ensemble, std::span<float> matrix) override {
    const std::lock_guard lock(mutex_);
    const std::size_t size = ensemble.size();
    const std::size_t length = 3 * ensemble.atoms;
    const auto* all = reinterpret_cast<const float*>(ensemble.positions.data());
    const auto bytes_for = [&](std::size_t n) { return n * (2 * length + n + 4) * sizeof(float); };
    for_each_part(size, most_structures, arena_.room(), bytes_for, [&](Range rows, Range columns) {
      const std::size_t height = size_of(rows);
      const std::size_t width = size_of(columns);
      const auto [left, right, left_squares, right_squares, results] =
          arena_.arrays<float, float, double, double, float>(
              {height * length, width * length, height, width, height * width});
      upload(left_squares, &ensemble.squares[rows.begin], height);
      upload(right_squares, &ensemble.squares[columns.begin], width);
      run(fill_rmsds, tiles(rows, columns, rmsd_tile), {side, side}, upload_slab(left, all, length, rows),
          upload_slab(right, all, length, columns), left_squares, right_squares, results);
      const std::vector<float> part = download(results, height * width);
      // The mirror image is written a few rows at a time, or each of its cells would miss the cache.
      for (std::size_t top = rows.begin; top < rows.end; top += 16) {
        for (std::size_t j = std::max<std::size_t>(top, columns.begin); j < columns.end; ++j) {
          for (std::size_t i = top; i < std::min<std::size_t>({top + 16, rows.end, j + 1}); ++i) {
            matrix[i * size + j] = matrix[j * size + i] =
                i == j ? 0 : part[(i - rows.begin) * width + j - columns.begin];
          }
        }
      }
    });
  }

  std::vector<std::uint32_t> count_similar(const Sequences& sequences,
                                           std::uint32_t most_differences) override {
    using Word = std::uint32_t;
    const std::lock_guard lock(mutex_);
    const std::size_t length = sequences.words * Sequences::planes;
    std::vector<Word> counts(sequences.count, 1);
    const auto add = [&](Range items, const std::vector<Word>& more) {
      for (std::size_t i = 0; i < more.size(); ++i) counts[items.begin + i] += more[i];
    };
    const auto bytes_for = [&](std::size_t n) { return 2 * n * (length + 1) * sizeof(Word); };
    for_each_part(sequences.count, most_sequences, arena_.room(), bytes_for, [&](Range rows, Range columns) {
      const std::size_t height = size_of(rows);
      const std::size_t width = size_of(columns);
      const auto [left, right, sums] =
          arena_.arrays<Word, Word, Word>({height * length, width * length, height + width});
      clear(sums, height + width);
      run(gpu::count_similar, tiles(rows, columns, similar_tile), {side, side},
          upload_slab(left, sequences.bits.data(), length, rows),
          upload_slab(right, sequences.bits.data(), length, columns), most_differences, sums, sums + height);
      add(rows, download(sums, height));
      add(columns, download(sums + height, width));
    });
    return counts;
  }

 private:
  // Uploads a piece of a search, and makes room for so many pairs and counters, which start at zero.
  std::tuple<PairBatch, PointPair*, Count*> stage(const PairSearch& search, const Run& piece, Range window,
                                                  std::size_t pair_count, std::size_t counter_count) {
    const auto [patches, ranges, own, others, pairs, counters] =
        arena_.arrays<Patch, Range, Vec3, Vec3, PointPair, Count>(
            {size_of(piece.patches), size_of(piece.ranges), size_of(piece.points), size_of(window),
             pair_count, counter_count});
    upload(patches, &search.patches[piece.patches.begin], size_of(piece.patches));
    upload(ranges, &search.ranges[piece.ranges.begin], size_of(piece.ranges));
    upload(own, &search.points[piece.points.begin], size_of(piece.points));
    upload(others, &search.points[window.begin], size_of(window));
    clear(counters, counter_count);
    return {{patches, size_of(piece.patches), ranges, piece.ranges.begin, own, piece.points.begin, others,
             window, search.cutoff * search.cutoff},
            pairs,
            counters};
  }

  // If there are more than expected, it tries again: with more room, or else with half the window at a time.
  void add_pairs(const PairSearch& search, const Run& patches, Range window, std::size_t expected,
                 std::vector<PointPair>& pairs) {
    const std::size_t most =
        std::max<std::size_t>(arena_.room() / 3 / sizeof(PointPair), size_of(patches.points));
    const std::size_t room = std::min(expected, most);
    const auto [batch, results, counter] = stage(search, patches, window, room, 1);
    run(list_pairs, blocks_for(batch), block_size, batch, room, results, counter);
    const Count found = download(counter, 1).front();
    if (found <= room) {
      const std::vector<PointPair> more = download(results, found);
      pairs.insert(pairs.end(), more.begin(), more.end());
    } else if (found <= most) {
      add_pairs(search, patches, window, found, pairs);
    } else {
      const std::uint32_t middle = window.begin + size_of(window) / 2;
      add_pairs(search, patches, {window.begin, middle}, most, pairs);
      add_pairs(search, patches, {middle, window.end}, most, pairs);
    }
  }

  std::string name_;
  std::mutex mutex_;
  Arena arena_;
};

}  // namespace
}  // namespace molrun::gpu

molrun::Kernels* molrun_open_gpu_1(std::size_t most_bytes) {
  using molrun::gpu::check;
  int count = 0;
  if (const hipError_t status = hipGetDeviceCount(&count); status != hipErrorNoDevice) check(status, "start");
  if (count == 0) {
    molrun::fail(molrun::Fault::machine, "the GPU's runtime sees no GPU",
                 "use --device cpu; 'molrun doctor' says what is missing");
  }
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, 0), "describe itself");
  std::size_t free = 0;
  std::size_t total = 0;
  check(hipMemGetInfo(&free, &total), "say how much memory it has");
  return new molrun::gpu::Driver(std::string("GPU ") + properties.name, std::min(most_bytes, free / 10 * 8));
}
