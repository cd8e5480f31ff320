#include "bench/machine_limits.hpp"

#include <array>
#include <random>

#include "analysis/parallel.hpp"
#include "helpers/layers.hpp"
#include "support/time.hpp"

namespace molrun {
namespace {

constexpr int repeats = 10'000'000;

// These return how much they have done. Twelve chains keep every unit busy, and fit the registers.
template <std::size_t Bytes, typename Number>
[[gnu::always_inline]] inline double spin() {
  using Vector [[gnu::vector_size(Bytes)]] = Number;
  volatile Number unknown = 0;  // to the compiler, which can then skip nothing
  Vector chains[12];            // NOLINT(modernize-avoid-c-arrays): std::array would drop the vector's size
  for (Vector& chain : chains) chain = Vector{} + unknown;
  const Vector other = Vector{} + unknown;
  for (int i = 0; i < repeats; ++i) {
#pragma GCC unroll 12
    for (Vector& chain : chains) {
      if constexpr (std::is_integral_v<Number>) {
        chain = (chain ^ other) + other;
      } else {
        chain = chain * other + other;
      }
    }
  }
  for (const Vector& chain : chains) {
    for (std::size_t lane = 0; lane < Bytes / sizeof(Number); ++lane) unknown = chain[lane];
  }
  return (std::is_integral_v<Number> ? 24.0 : 12.0) * repeats * Bytes / sizeof(Number);
}

template <typename Number>
[[gnu::target("avx512f")]] double spin_avx512() {
  return spin<64, Number>();
}

template <typename Number>
[[gnu::target("avx2,fma")]] double spin_avx2() {
  return spin<32, Number>();
}

template <typename Number>
double spin_widest() {
  if (static_cast<bool>(__builtin_cpu_supports("avx512f"))) return spin_avx512<Number>();
  return static_cast<bool>(__builtin_cpu_supports("avx2")) ? spin_avx2<Number>() : spin<16, Number>();
}

double count_in_bins() {
  std::array<std::uint32_t, 1024> bins{};
  std::array<std::uint64_t, 600> counts{};
  std::mt19937 random(1);
  for (std::uint32_t& bin : bins) bin = static_cast<std::uint32_t>(random() % counts.size());
  for (int i = 0; i < repeats / 200; ++i) {
#pragma GCC unroll 8
    for (const std::uint32_t bin : bins) ++counts[bin];
    asm volatile("" : "+m"(counts), "+m"(bins));
  }
  return repeats / 200.0 * bins.size();
}

}  // namespace

Limits measure_limits(const fs::path& large_file, int threads) {
  const auto best_rate = [&](const std::function<double()>& work) {
    double best = 0;
    for (int round = 0; round < 5; ++round) {
      std::vector<double> done(static_cast<std::size_t>(threads));
      const Stopwatch watch;
      parallel_for(threads, done.size(), [&](std::size_t i) { done[i] = work(); });
      best = std::max(best, done[0] * threads / watch.seconds());
    }
    return best;
  };
  return {best_rate([&] { return static_cast<double>(for_each_block(large_file, [](std::string_view) {})); }),
          best_rate(spin_widest<double>), best_rate(spin_widest<std::uint32_t>), best_rate(count_in_bins)};
}

}  // namespace molrun
