#include "plan/cluster_survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/gpu_models.hpp"
#include "host/machine.hpp"
#include "plan/cluster_fit.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun::plan {
namespace {

using NodeGroups = std::vector<host::NodeGroup>;

constexpr std::int64_t usual_minutes = 240;

// None only if there is no Slurm here.
NodeGroups await_nodes(const Environment& environment) {
  NodeGroups groups = host::ask_sinfo(environment);
  if (!groups.empty() || !host::has_slurm(environment)) return groups;
  say("Slurm's controller does not answer; trying again");
  for (const Stopwatch watch; groups.empty(); groups = host::ask_sinfo(environment)) {
    if (watch.seconds() > 300) {
      fail(Fault::machine, "Slurm's controller does not answer",
           "see whether sinfo works, and try again later");
    }
    pause_or_stop(std::chrono::seconds(5));
  }
  return groups;
}

void note_difference(SiteSettings& site, const std::string& in_profile, const std::string& in_slurm) {
  site.findings.warnings.push_back(
      {fmt::format("the profile of {} has {}, but Slurm reports {}", site.name, in_profile, in_slurm),
       "to correct the profile, edit a copy of " + site.file.string()});
}

// A partition may be renamed when its nodes get a new operating system.
void follow_renamed_partition(Request& request, Strings known) {
  SiteSettings& site = request.site;
  if (site.partition.empty() || variable(request.slurm.values, "partition") != site.partition ||
      contains(site.partition, ",") || is_one_of(site.partition, known)) {
    return;
  }
  std::erase_if(known,
                [&](const std::string& name) { return !catalog::matches_partition(site.partitions, name); });
  if (known.empty()) return;
  site.findings.notes.push_back(
      fmt::format("this cluster has no partition {}, so jobs go to {}", site.partition, known.front()));
  request.slurm.values["partition"] = site.partition = known.front();
}

// Slurm refuses a job if any partition of its list is missing.
void require_partitions(Request& request, const Strings& known, bool has_nodes) {
  const std::string asked = variable(request.slurm.values, "partition");
  const std::string hint = "give --partition one of: " + join(known, ", ");
  if (asked.empty()) {
    if (!has_nodes) fail(Fault::usage, "this cluster has no default partition", hint);
    return;
  }
  for (const std::string& name : split(asked, ',')) {
    if (is_one_of(name, known)) continue;
    const std::string message = "this cluster has no partition '" + name + "'";
    if (asked != request.site.partition) fail(Fault::usage, message, hint);
    // The plan is still shown, since the user may be planning for another cluster.
    request.site.findings.problems.push_back(
        {message + ", which the profile of " + request.site.name + " names",
         "log in to that site; or " + hint});
  }
}

bool has_feature(const host::NodeGroup& group, const std::string& name) {
  return std::ranges::count(group.features, name, lower_case) > 0;
}

// How many GPUs Slurm counts for each card of the node. Only a node with a single mode says so.
int parts_of_card(const host::NodeGroup& group) {
  std::vector<int> parts;
  for (const auto& [mode, count] : partition_modes()) {
    if (has_feature(group, mode)) parts.push_back(count);
  }
  return parts.size() == 1 ? parts.front() : 1;
}

void learn_gpus(SiteSettings& site, const NodeGroups& nodes) {
  catalog::Cluster& cluster = site.cluster;
  const int cards = cluster.gpus_per_node;
  for (const auto& [mode, parts] : partition_modes()) {
    int most = 0;
    for (const host::NodeGroup& group : nodes) {
      if (has_feature(group, mode)) most = std::max(most, group.gpus);
    }
    if (most > 0) cluster.gpus_in_mode[mode] = cards > 0 ? std::min(most, parts * cards) : most;
  }
  // A job without a constraint is planned for whole cards, if any node has them.
  const host::NodeGroup& best = *std::ranges::max_element(nodes, {}, [](const host::NodeGroup& group) {
    return std::tuple(group.gpus > 0, parts_of_card(group) == 1, group.gpus);
  });
  if (cards > 0 && std::ranges::count(nodes, cards, &host::NodeGroup::gpus) > 0) return;
  const bool is_split =
      best.gpus == cards * parts_of_card(best) || best.gpus == cards * partition_modes().at("cpx");
  if (cards > 0 && !is_split) {
    note_difference(site, count_of(cards, "GPU") + " on a node", std::to_string(best.gpus));
  }
  if (cards == 0 || is_split || best.gpus < cards) cluster.gpus_per_node = best.gpus;
}

// A profile may have fewer than Slurm counts, to leave out hardware threads.
void learn_cpus(SiteSettings& site, const NodeGroups& nodes) {
  int& cpus = site.cluster.cpus_per_node;
  const int most = std::ranges::max(nodes, {}, &host::NodeGroup::cpus).cpus;
  if (cpus > most) note_difference(site, count_of(cpus, "CPU") + " on a node", std::to_string(most));
  if (cpus == 0 || cpus > most) cpus = most;
}

void learn_features(SiteSettings& site, const NodeGroups& nodes) {
  Strings reported;
  for (const host::NodeGroup& group : nodes) {
    for (const std::string& feature : group.features) {
      if (!is_one_of(feature, reported)) reported.push_back(feature);
    }
  }
  Strings present;
  Strings absent;
  for (const std::string& feature : site.cluster.features) {
    (is_one_of(feature, reported) ? present : absent).push_back(feature);
  }
  if (!absent.empty()) note_difference(site, "nodes with " + join(absent, ", "), "none");
  site.cluster.features = present.empty() ? reported : present;
}

// Without a model if the nodes differ.
std::string model_of(const NodeGroups& groups) {
  std::set<std::string> models;
  for (const host::NodeGroup& group : groups) {
    Strings labels = group.features;
    labels.insert(labels.begin(), group.gpu_type);
    if (group.gpus > 0) models.insert(host::model_among(labels));
  }
  return models.size() == 1 ? *models.begin() : "";
}

void learn_model(SiteSettings& site, const NodeGroups& nodes) {
  const std::string model = model_of(nodes);
  if (model.empty()) return;
  if (!site.gpu.empty()) {
    if (host::gpu_of_model(site.gpu).gfx == host::gpu_of_model(model).gfx) return;
    note_difference(site, site.gpu, model);
  }
  site.gpu = model;
}

void choose_time(Request& request, const host::PartitionLimits& limits, const Environment& environment) {
  catalog::JobOptions& options = request.slurm;
  ClusterFindings& findings = request.site.findings;
  if (limits.most_minutes > 0 && catalog::minutes_of(options) > limits.most_minutes) {
    findings.warnings.push_back({"the partition allows a job " + count_of(limits.most_minutes, "minute") +
                                     ", so with this time limit it may never start",
                                 "give a shorter --time"});
  }
  // A QOS or a reservation has limits of its own, which molrun does not know.
  const bool is_users = options.values.contains("time") || options.values.contains("qos") ||
                        options.values.contains("reservation") || environment.contains("SBATCH_TIMELIMIT") ||
                        std::ranges::any_of(options.sbatch_args, [](const std::string& arg) {
                          return arg.starts_with("-t") || arg.starts_with("-q");
                        });
  const std::int64_t minutes =
      limits.most_minutes > 0 ? std::min(usual_minutes, limits.most_minutes) : usual_minutes;
  if (is_users || limits.default_minutes == 0 || limits.default_minutes >= minutes) return;
  catalog::set_job_option(options, "time", std::to_string(minutes));
  findings.notes.push_back(
      fmt::format("the partition would end a job after {}, so each asks for {}; --time sets another limit",
                  count_of(limits.default_minutes, "minute"), options.values.at("time")));
}

// A job asks for its CPUs' share of the node's memory, less a tenth that the system may keep.
void choose_memory(Request& request, const NodeGroups& nodes, const host::PartitionLimits& limits,
                   const Environment& environment) {
  if (catalog::sets_memory(request.slurm) || limits.has_default_per_gpu ||
      std::ranges::any_of(Strings{"NODE", "CPU", "GPU"}, [&](const std::string& unit) {
        return environment.contains("SBATCH_MEM_PER_" + unit);
      })) {
    return;
  }
  const auto share_of = [&](const host::NodeGroup& group) {
    const int usable = group.megabytes / 10 * 9;
    const int most = limits.most_megabytes_per_node;
    return (most > 0 ? std::min(usable, most) : usable) / std::max(1, group.cpus);
  };
  int share = share_of(std::ranges::min(nodes, {}, share_of));
  if (limits.most_megabytes_per_cpu > 0) share = std::min(share, limits.most_megabytes_per_cpu);
  // The recipe's GPUs are not known yet, and most recipes have one.
  Request typical = request;
  if (!typical.gpus) typical.gpus = request.all_gpus ? gpus_on_node(request) : 1;
  const std::int64_t cpus = compute_node(typical).usable_cpus;
  const std::int64_t by_default = limits.default_megabytes_per_node + limits.default_megabytes_per_cpu * cpus;
  if (by_default == 0 || 2 * by_default > share * cpus) return;
  request.site.cluster.megabytes_per_cpu = share;
  request.site.findings.notes.push_back(
      fmt::format("the partition would give a job of {} only {} MiB, so each asks for {} MiB a CPU; --memory "
                  "sets another amount",
                  count_of(cpus, "CPU"), by_default, share));
}

}  // namespace

std::vector<host::NodeGroup> fit_to_nodes(Request& request, const std::vector<host::NodeGroup>& all) {
  SiteSettings& site = request.site;
  const Strings known = host::partitions_of(all);
  follow_renamed_partition(request, known);
  const std::string partition = variable(request.slurm.values, "partition");
  NodeGroups nodes = host::in_partition(all, partition);
  require_partitions(request, known, !nodes.empty());
  if (nodes.empty()) return nodes;
  if (!site.partition.empty() && partition != site.partition &&
      !catalog::matches_partition(site.partitions, partition)) {
    // The profile describes other nodes.
    site.cluster.gpus_per_node = site.cluster.cpus_per_node = 0;
    site.cluster.features.clear();
    if (!model_of(nodes).empty()) site.gpu.clear();
  }
  learn_gpus(site, nodes);
  learn_cpus(site, nodes);
  learn_features(site, nodes);
  learn_model(site, nodes);
  for (const std::string& name : host::partitions_of(nodes)) {
    if (std::ranges::any_of(host::in_partition(nodes, name), &host::NodeGroup::is_usable)) continue;
    site.findings.warnings.push_back(
        {"partition " + name + " or all its nodes are down or drained, so no job starts there",
         "sinfo --list-reasons says why"});
  }
  return nodes;
}

void fit_to_limits(Request& request, const std::vector<host::NodeGroup>& nodes,
                   const host::PartitionLimits& limits, const Environment& environment) {
  choose_time(request, limits, environment);
  choose_memory(request, nodes, limits, environment);
}

void learn_cluster(Request& request, const Environment& environment) {
  const NodeGroups all = await_nodes(environment);
  const NodeGroups nodes = all.empty() ? all : fit_to_nodes(request, all);
  if (nodes.empty()) return;
  if (std::ranges::all_of(nodes, [](const host::NodeGroup& group) {
        return is_one_of(group.host, {"localhost", split(host::host_name(), '.').front()});
      })) {
    request.storage.shared.emplace_back("/");
  }
  catalog::Cluster& cluster = request.site.cluster;
  if (cluster.max_array == 0 && !request.sweep.empty()) cluster.max_array = host::ask_max_array(environment);
  // With a list of partitions, no one set of limits applies.
  if (const Strings partitions = host::partitions_of(nodes); partitions.size() == 1) {
    fit_to_limits(request, nodes, host::ask_limits(partitions.front()), environment);
  }
}

}  // namespace molrun::plan
