// Topologies that have been read before. Reading one takes libgromacs longer than most analyses take, and an
// image seconds.
#pragma once

#include "analysis/trajectory/libgromacs.hpp"

namespace molrun::commands {

// The entry for one query in the user's cache folder. It is named by the content of all that it depends on.
class TopologyCache {
 public:
  TopologyCache(const analysis::TopologyQuery& query, const std::string& image, const fs::path& bridge,
                const Environment& environment);

  [[nodiscard]] std::optional<analysis::Topology> find() const;

  // Also removes the oldest entries. A cache that cannot be written is done without.
  void store(const analysis::Topology& topology) const;

 private:
  fs::path entry_;
};

}  // namespace molrun::commands
