// Sharing work among threads. The first failure ends the work, and is thrown to the caller.
#pragma once

#include <cstddef>
#include <functional>

namespace molrun::analysis {

// Does the tasks from 0 to `count`, starting them in that order.
void parallel_for(int threads, std::size_t count, const std::function<void(std::size_t)>& task);

// The three callbacks of one thread in a parallel pipeline: take a piece of work, process it, and merge the
// result. The thread keeps its piece from one stage to the next.
struct PipelineStages {
  std::function<bool()> take;   // one thread at a time; false at the end
  std::function<void()> work;   // side by side
  std::function<void()> merge;  // one thread at a time, in the order of taking
};

// Neither the result nor the failure depends on the number of threads: if several pieces fail, the earliest
// piece's error is thrown.
void run_pipeline(int threads, const std::function<PipelineStages()>& make_stages);

}  // namespace molrun::analysis
