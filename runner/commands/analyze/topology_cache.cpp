#include "commands/analyze/topology_cache.hpp"

#include <fmt/core.h>

#include <map>

#include "analysis/bridge/wire.hpp"
#include "support/console.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"

namespace molrun::commands {
namespace {

constexpr std::size_t most_cached_topologies = 16;
constexpr std::size_t checksum_length = 64;  // an entry is its bytes' SHA-256, and then the bytes

}  // namespace

TopologyCache::TopologyCache(const analysis::TopologyQuery& query, const std::string& image,
                             const fs::path& bridge, const Environment& environment) {
  Strings key = query.selections;
  for (const fs::path& file : {query.file, query.index_file, fs::path("residuetypes.dat")}) {
    key.push_back(is_present(file) ? sha256_of_file(file) : "");
  }
  append(key, {query.file.extension(), image, last_change(bridge)});
  entry_ =
      user_places(environment).cache / fmt::format("topologies/v{}", analysis::wire::format) / digest_of(key);
}

std::optional<analysis::Topology> TopologyCache::find() const {
  const std::string entry = read_if_readable(entry_).value_or("");
  const std::string_view bytes = std::string_view(entry).substr(std::min(checksum_length, entry.size()));
  return entry.starts_with(sha256(bytes)) ? analysis::wire::decode(bytes) : std::nullopt;
}

void TopologyCache::store(const analysis::Topology& topology) const {
  try {
    const std::string bytes = analysis::wire::encode(topology);
    write_file(entry_, sha256(bytes) + bytes);
    std::multimap<fs::file_time_type, fs::path> by_age;
    for (const fs::directory_entry& entry : fs::directory_iterator(entry_.parent_path())) {
      by_age.emplace(entry.last_write_time(), entry.path());
    }
    for (; by_age.size() > most_cached_topologies; by_age.erase(by_age.begin())) {
      remove_tree(by_age.begin()->second);
    }
  } catch (...) {
    log_detail(std::string("the topology is not cached: ") + current_error().what());
  }
}

}  // namespace molrun::commands
