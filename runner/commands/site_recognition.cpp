#include "commands/site_recognition.hpp"

#include <algorithm>

#include "host/slurm.hpp"
#include "support/console.hpp"

namespace molrun::commands {
namespace {

constexpr int recognition_seconds = 5;

std::vector<catalog::Site> sites_with_any(std::vector<catalog::Site> sites, const Strings& partitions) {
  std::erase_if(sites, [&](const catalog::Site& site) {
    return std::ranges::none_of(partitions, [&](const std::string& name) {
      return catalog::matches_partition(site.partitions, name);
    });
  });
  return sites;
}

std::vector<catalog::Site> sites_that_slurm_has(const std::vector<catalog::Site>& sites,
                                                const Environment& environment) {
  const std::vector<host::NodeGroup> nodes = host::ask_sinfo(environment, recognition_seconds);
  if (nodes.empty()) {
    warn("Slurm's controller does not answer, so the site is taken to be local; name yours with --site");
  }
  std::vector<catalog::Site> of_default =
      sites_with_any(sites, host::partitions_of(host::in_partition(nodes, "")));
  return of_default.empty() ? sites_with_any(sites, host::partitions_of(nodes)) : of_default;
}

}  // namespace

std::optional<catalog::Site> site_of_cluster(const std::string& chosen_partition, const plan::World& world) {
  if (!host::has_slurm(world.environment)) return std::nullopt;
  std::vector<catalog::Site> sites = world.catalog.sites_with_partitions();
  std::erase_if(sites, [](const catalog::Site& site) {
    return !std::ranges::all_of(site.settings.shared,
                                [](const std::string& folder) { return is_present(folder); });
  });
  if (sites.empty()) return std::nullopt;
  sites = chosen_partition.empty() ? sites_that_slurm_has(sites, world.environment)
                                   : sites_with_any(sites, split(chosen_partition, ','));
  if (sites.size() > 1) {
    warn("this cluster has the partitions of " + join(names_of(sites), " and ") +
         ", so the site is taken to be local; choose one with --site");
  }
  return sites.size() == 1 ? std::optional(sites.front()) : std::nullopt;
}

}  // namespace molrun::commands
