#include "analysis/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <vector>

namespace molrun::analysis {
namespace {

void on_threads(std::size_t threads, const std::function<void()>& body) {
  std::vector<std::future<void>> others;  // each waits for its thread when it goes
  while (others.size() + 1 < threads) others.push_back(std::async(std::launch::async, body));
  body();
  for (auto& other : others) other.get();
}

std::exception_ptr failure_of(const std::function<void()>& action) {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

void parallel_for(int threads, std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  on_threads(std::min(static_cast<std::size_t>(threads), count), [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      if (const auto failure = failure_of([&] { task(i); })) {
        next = count;
        std::rethrow_exception(failure);
      }
    }
  });
}

void run_pipeline(int threads, const std::function<PipelineStages()>& make_stages) {
  std::mutex taking;
  std::mutex merging;
  std::condition_variable turn;
  std::size_t taken = 0;
  std::size_t merged = 0;
  std::atomic<bool> ended = false;
  std::exception_ptr earliest;
  on_threads(static_cast<std::size_t>(threads), [&] {
    const PipelineStages stages = make_stages();
    while (true) {
      std::unique_lock take_lock(taking);
      if (ended) return;
      bool has_piece = false;
      std::exception_ptr failure = failure_of([&] { has_piece = stages.take(); });
      if (!has_piece) ended = true;
      const std::size_t place = taken++;
      take_lock.unlock();

      if (has_piece) failure = failure_of(stages.work);

      std::unique_lock merge_lock(merging);
      turn.wait(merge_lock, [&] { return merged == place; });
      if (has_piece && !failure && !earliest) failure = failure_of(stages.merge);
      if (!earliest) earliest = failure;
      if (earliest) ended = true;
      ++merged;
      turn.notify_all();
    }
  });
  if (earliest) std::rethrow_exception(earliest);
}

}  // namespace molrun::analysis
