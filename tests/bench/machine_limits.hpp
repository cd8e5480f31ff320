// The most that all of this machine's CPUs can do in a second.
#pragma once

#include "helpers/layers.hpp"
#include "support/files.hpp"

namespace molrun {

// The measured peak throughput of all this machine's CPUs, per second, to compare the analyses' speed with.
struct Limits {
  double bytes_read = 0;      // from the page cache
  double multiply_adds = 0;   // of doubles; twice as many of floats
  double bit_operations = 0;  // on words of 32
  double increments = 0;      // of counters in the first cache
};

Limits measure_limits(const fs::path& large_file, int threads);

}  // namespace molrun
