// Highway compiles this file once for each instruction set. The choice among them is made here, since loading
// Highway's own library for it would add 5 ms to every start of molrun.
#include "analysis/kernels/cpu/cpu.hpp"

#include <boost/align/aligned_allocator.hpp>
#include <boost/core/noinit_adaptor.hpp>

#include <algorithm>
#include <array>
#include <atomic>

#include "analysis/kernels/qcp.hpp"
#include "analysis/kernels/surface_dots.hpp"
#include "analysis/parallel.hpp"
#include "analysis/superposition.hpp"

// clang-format off
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS (~(HWY_AVX3_DL | HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#define HWY_TARGET_INCLUDE "analysis/kernels/cpu/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace molrun::analysis::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using AlignedVector = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

#include "analysis/kernels/cpu/offsets-inl.hpp"
#include "analysis/kernels/cpu/pairs-inl.hpp"
#include "analysis/kernels/cpu/products-inl.hpp"
#include "analysis/kernels/cpu/rmsd-inl.hpp"
#include "analysis/kernels/cpu/similar-inl.hpp"
#include "analysis/kernels/cpu/surface-inl.hpp"

class Cpu final : public Kernels {
 public:
  explicit Cpu(int threads) : threads_(threads) {}

  [[nodiscard]] std::string name() const override {
    return std::to_string(threads_) + (threads_ == 1 ? " CPU thread" : " CPU threads") + " with " +
           hwy::TargetName(HWY_TARGET);
  }

  void count_distances(const PairSearch& search, float bin, std::span<std::uint64_t> counts) override {
    HWY_NAMESPACE::count_distances(search, bin, counts);
  }

  std::vector<PointPair> close_pairs(const PairSearch& search) override {
    return HWY_NAMESPACE::close_pairs(search);
  }

  std::vector<PointPair> hydrogen_bonds(const PairSearch& search, std::span<const Vec3> directions,
                                        float least_cosine) override {
    std::vector<PointPair> pairs = close_pairs(search);
    std::erase_if(pairs, [&](PointPair pair) {
      const Vec3 offset = search.points[pair.second] - search.points[pair.first];
      return dot(offset, directions[pair.first]) <= least_cosine * norm(offset);
    });
    return pairs;
  }

  void bury_dots(const PairSearch& search, std::span<const float> radii,
                 std::span<std::uint32_t> buried) override {
    HWY_NAMESPACE::bury_dots(search, radii, buried);
  }

  void add_dot_products(std::span<const float> vectors, std::size_t count, std::span<double> sums) override {
    for_each_strip(count, ProductStrip::width,
                   [&](std::size_t first) { ProductStrip(vectors, count, first).add_to(sums); });
  }

  void rmsd_matrix(const Ensemble& ensemble, std::span<float> matrix) override {
    const Offsets offsets(ensemble, threads_);
    for_each_strip(ensemble.size(), RmsdStrip::width,
                   [&](std::size_t first) { RmsdStrip(offsets, first).fill(matrix); });
  }

  std::vector<std::uint32_t> count_similar(const Sequences& sequences,
                                           std::uint32_t most_differences) override {
    std::vector<std::atomic<std::uint32_t>> counts(sequences.count);
    for_each_strip(sequences.count, SimilarStrip::width, [&](std::size_t first) {
      SimilarStrip(sequences, first, most_differences).count(counts);
    });
    return {counts.begin(), counts.end()};
  }

 private:
  // A strip is some columns of a symmetric matrix, from the top to the diagonal. The longest go first.
  void for_each_strip(std::size_t columns, std::size_t width,
                      const std::function<void(std::size_t)>& work) const {
    const std::size_t strips = (columns + width - 1) / width;
    parallel_for(threads_, strips, [&](std::size_t i) { work((strips - 1 - i) * width); });
  }

  int threads_;
};

std::unique_ptr<Kernels> make_kernels(int threads) { return std::make_unique<Cpu>(threads); }

}  // namespace molrun::analysis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace molrun::analysis {

std::vector<std::unique_ptr<Kernels>> cpu_kernels(int threads) {
  std::vector<std::unique_ptr<Kernels>> kernels;
#if HWY_ARCH_X86_64
#define HAS(feature) static_cast<bool>(__builtin_cpu_supports(feature))
  const bool avx2 = HAS("avx2") && HAS("fma") && HAS("bmi2");
  const bool avx512 = avx2 && HAS("avx512vl") && HAS("avx512dq") && HAS("avx512bw");
  const bool counts_bits = avx512 && HAS("avx512vpopcntdq") && HAS("avx512vbmi2") && HAS("avx512bitalg");
  const auto offer = [&](bool is_here, std::unique_ptr<Kernels> (*make)(int)) {
    if (is_here && make != nullptr) kernels.push_back(make(threads));
  };
  offer(counts_bits, HWY_CHOOSE_AVX3_DL(make_kernels));
  offer(avx512, HWY_CHOOSE_AVX3(make_kernels));
  offer(avx2, HWY_CHOOSE_AVX2(make_kernels));
#endif
  kernels.push_back(HWY_STATIC_DISPATCH(make_kernels)(threads));
  return kernels;
}

}  // namespace molrun::analysis
#endif
