#include "plan/cluster_fit.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "host/file_systems.hpp"
#include "host/slurm.hpp"
#include "support/places.hpp"

namespace molrun::plan {
namespace {

// For a job without a GPU, where neither the user nor the site says.
constexpr int usual_cpus = 8;

void require_features(const Request& request) {
  const Strings& known = request.site.cluster.features;
  std::string constraint = variable(request.slurm.values, "constraint");
  std::ranges::replace_if(
      constraint,
      [](char letter) {
        return contains("&|,[]()", {&letter, 1});
      },
      ' ');
  for (const std::string& word : words(constraint)) {
    const std::string feature = split(word, '*').front();
    if (known.empty() || is_one_of(feature, known)) continue;
    fail(Fault::usage,
         fmt::format("--constraint: the nodes of {} have no feature '{}'", request.site.name, feature),
         "choose from: " + join(known, ", "));
  }
}

void require_at_most(const char* noun, std::optional<int> asked, int most, const std::string& where,
                     const std::string& fix) {
  if (most > 0 && asked > most) {
    fail(Fault::usage, fmt::format("{} asked for, but {} has {}", count_of(*asked, noun), where, most),
         "ask for fewer" + fix);
  }
}

}  // namespace

const std::map<std::string, int>& partition_modes() {
  static const std::map<std::string, int> modes{{"spx", 1}, {"dpx", 2}, {"qpx", 4}, {"cpx", 8}};
  return modes;
}

int gpus_on_node(const Request& request) {
  const catalog::Cluster& cluster = request.site.cluster;
  const std::string constraint = lower_case(variable(request.slurm.values, "constraint"));
  int most = 0;
  for (const auto& [mode, parts] : partition_modes()) {
    if (!contains(constraint, mode)) continue;
    most = std::max(most, cluster.gpus_in_mode.contains(mode) ? cluster.gpus_in_mode.at(mode)
                                                              : parts * cluster.gpus_per_node);
  }
  return most > 0 ? most : cluster.gpus_per_node;
}

void require_possible(const Request& request) {
  const catalog::Cluster& cluster = request.site.cluster;
  require_features(request);
  const std::string node = "a node of " + request.site.name;
  require_at_most("GPU", request.gpus, gpus_on_node(request), node,
                  "; --gpus counts for each of the --nodes");
  require_at_most("CPU", request.cpus, cluster.cpus_per_node, node,
                  "; --cpus counts for each of the --nodes");
  const int gpus = request.gpus.value_or(0);
  require_at_most("CPU", request.cpus, gpus * cluster.cpus_per_gpu, "a job with " + count_of(gpus, "GPU"),
                  ", or for more GPUs");
  const std::string account = variable(request.slurm.values, "account");
  if (!account.empty() && !cluster.account_pattern.empty() &&
      ::fnmatch(cluster.account_pattern.c_str(), account.c_str(), FNM_CASEFOLD) != 0) {
    fail(Fault::usage, fmt::format("--account: '{}' is not an account of {}", account, request.site.name),
         "accounts there have the form " + replace_all(cluster.account_pattern, "*", "NAME"));
  }
}

host::Machine compute_node(const Request& request) {
  const catalog::Cluster& cluster = request.site.cluster;
  const int gpus = request.gpus.value_or(0);
  int cpus = std::max(1, gpus) * (cluster.cpus_per_gpu > 0 ? cluster.cpus_per_gpu : usual_cpus);
  if (cluster.cpus_per_node > 0) {
    if (gpus > 0 && cluster.cpus_per_gpu == 0 && gpus_on_node(request) > 0) {
      cpus = std::max(1, cluster.cpus_per_node * gpus / gpus_on_node(request));
    }
    cpus =
        request.slurm.exclusive && gpus == 0 ? cluster.cpus_per_node : std::min(cpus, cluster.cpus_per_node);
  }
  return {.cpus = cluster.cpus_per_node, .usable_cpus = request.cpus.value_or(cpus)};
}

int billed_gpus(const Request& request, int used, int cpus) {
  const catalog::Cluster& cluster = request.site.cluster;
  if (!cluster.needs_gpu) return used;
  return std::max(
      {used, 1, cluster.cpus_per_gpu > 0 ? (cpus + cluster.cpus_per_gpu - 1) / cluster.cpus_per_gpu : 0});
}

std::vector<Problem> submission_problems(const Request& request, const Environment& environment) {
  std::vector<Problem> problems = request.site.findings.problems;
  if (const std::string& pattern = request.site.cluster.account_pattern;
      !pattern.empty() && !request.slurm.values.contains("account")) {
    const std::string form = replace_all(pattern, "*", "NAME");
    problems.push_back(
        {request.site.name + " bills each job to an account, and none is given",
         fmt::format("add --account {}; or once, in {}: sites: {{{}: {{slurm: {{account: {}}}}}}}", form,
                     config_file(environment).string(), request.site.name, form)});
  }
  if (!host::has_slurm(environment)) {
    problems.push_back(
        {"there is no Slurm on this machine", "log in to the cluster, or run here with --site local"});
  }
  return problems;
}

std::optional<Problem> why_unseen(const fs::path& path, const std::string& fix, const Request& request,
                                  const fs::path& root) {
  std::error_code ignored;
  const fs::path real = fs::weakly_canonical(path, ignored);
  const auto holds = [&](const fs::path& folder) {
    return is_within(path, folder) || is_within(real, folder);
  };
  const host::FileSystem system = host::file_system_of(path, root);
  // What an administrator installs is taken to be on every node.
  if (host::is_on_network(system) || std::ranges::any_of(request.storage.shared, holds) ||
      is_within(real, "/usr") || is_within(real, "/opt")) {
    return std::nullopt;
  }
  return Problem{path.string() + " is on this machine's own disk, which the nodes do not see",
                 fix + "; or, if they do see it, list its folder under 'shared' in your configuration"};
}

}  // namespace molrun::plan
