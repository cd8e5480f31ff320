// How to divide CPUs among mdrun's ranks and threads.
#pragma once

#include <optional>

namespace molrun {

struct Layout {
  int ranks = 1;
  int threads = 1;  // per rank

  bool operator==(const Layout&) const = default;
};

struct LayoutWish {
  int cpus = 1;
  int atoms = 0;
  std::optional<int> ranks;
  std::optional<int> threads;
};

// Uses as many of the CPUs as mdrun can for this system. Fails if the wish needs more than there are.
Layout choose_layout(const LayoutWish& wish);

}  // namespace molrun
