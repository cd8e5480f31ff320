// Selections that change with the frame, such as those with `within`. libgromacs evaluates them in the
// bridge.
#pragma once

#include <mutex>
#include <span>

#include "analysis/trajectory/libgromacs.hpp"
#include "support/process.hpp"

namespace molrun::analysis {

// A running bridge that is sent frames, and answers with the atoms that its selections have in each.
class DynamicSelections {
 public:
  // Each frame has the first `atoms` of the topology.
  DynamicSelections(const fs::path& bridge, const TopologyQuery& query, std::size_t atoms);
  DynamicSelections(const DynamicSelections&) = delete;
  DynamicSelections& operator=(const DynamicSelections&) = delete;
  ~DynamicSelections();

  // One list for each of the query's selections. Threads take turns.
  std::vector<AtomList> evaluate(std::span<const Vec3> positions, const Box& box);

 private:
  void send(const void* data, std::size_t bytes);
  void receive(void* data, std::size_t bytes);
  [[noreturn]] void fail_as_ended();

  std::size_t count_;
  std::optional<File> socket_;
  File log_;
  std::optional<Process> process_;
  std::mutex mutex_;
};

}  // namespace molrun::analysis
