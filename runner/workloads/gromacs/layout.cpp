#include "workloads/gromacs/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace molrun {
namespace {

constexpr int most_threads = 64;  // GMX_OPENMP_MAX_THREADS in many builds

// OpenMP alone is as fast as ranks up to here, and cannot fail to decompose the box.
constexpr int cpus_for_one_rank = 16;

// Beyond this a rank's threads wait on each other, and more ranks do better.
constexpr int good_threads = 4;

// A cube of water 2.7 nm wide: safely above the smallest cell that usual cut-offs allow.
constexpr int fewest_atoms_per_rank = 2000;

// mdrun refuses a number of ranks with a large prime factor.
bool has_only_small_factors(int number) {
  for (const int prime : {2, 3, 5, 7}) {
    while (number % prime == 0) number /= prime;
  }
  return number == 1;
}

}  // namespace

Layout choose_layout(const LayoutWish& wish) {
  const auto needed = std::int64_t{wish.ranks.value_or(1)} * wish.threads.value_or(1);
  if (needed > wish.cpus) {
    fail(Fault::usage,
         fmt::format("--ranks times --threads is {}, but only {} can be used", needed,
                     count_of(wish.cpus, "CPU")),
         "ask for fewer, or leave both out");
  }
  const auto with_ranks = [&](int ranks) {
    return Layout{ranks, wish.threads.value_or(std::min(wish.cpus / ranks, most_threads))};
  };
  if (wish.ranks) return with_ranks(*wish.ranks);
  if (!wish.threads && wish.cpus <= cpus_for_one_rank) return with_ranks(1);

  const int most_ranks =
      std::min(wish.cpus / wish.threads.value_or(good_threads), wish.atoms / fewest_atoms_per_rank);
  // Fewer ranks with more threads each are worth it if that leaves fewer CPUs idle, but only down to half.
  Layout best = with_ranks(1);
  for (int ranks = std::max(1, most_ranks / 2); ranks <= most_ranks; ++ranks) {
    const Layout layout = with_ranks(ranks);
    const bool is_better = best.ranks == 1 || layout.ranks * layout.threads >= best.ranks * best.threads;
    if (has_only_small_factors(ranks) && is_better) best = layout;
  }
  return best;
}

}  // namespace molrun
