// What a test may set and read in the stand-in for libamdhip64.
#pragma once

#include <cstddef>

namespace stand_in {

// The settings and call counters of the simulated HIP library, with which tests inject faults and check its
// use.
struct Controls {
  int gpus = 1;
  std::size_t memory = std::size_t{1} << 30U;
  bool backwards = false;  // the order in which a block's threads take their turns
  int failing_call = -1;   // counted from zero
  int calls = 0;
  int launches = 0;
};

Controls& controls();

}  // namespace stand_in
