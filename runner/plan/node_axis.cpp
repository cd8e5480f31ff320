#include "plan/node_axis.hpp"

#include <algorithm>

#include "host/slurm_nodes.hpp"
#include "plan/cluster_fit.hpp"
#include "support/console.hpp"

namespace molrun::plan {
namespace {

// Empty if a job of this request can run there, now or once the node is free.
std::string why_left_out(const host::ClusterNode& node, const Strings& own_reservation) {
  if (!host::takes_jobs(node) || (own_reservation.empty() && host::is_reserved(node))) {
    return node.state + (node.reason.empty() ? "" : ": " + node.reason);
  }
  return own_reservation.empty() || is_one_of(node.name, own_reservation) ? "" : "not in the reservation";
}

}  // namespace

const Axis* find_node_axis(const Request& request, const catalog::Recipe& recipe) {
  return find_named(recipe.params, node_axis) == nullptr ? find_named(request.sweep, node_axis) : nullptr;
}

void resolve_nodes(Request& request, const catalog::Recipe& recipe, const Environment& environment) {
  if (find_node_axis(request, recipe) == nullptr) return;
  if (!is_remote(request, environment) || !host::has_slurm(environment)) {
    fail(Fault::usage, "--sweep node: that submits a job to each node of a cluster",
         "run it on the cluster's login node, outside any allocation; --site names the cluster");
  }
  if (request.nodes > 1 || request.slurm.values.contains("nodelist")) {
    fail(Fault::usage, "--sweep node: each run of the sweep gets exactly one node",
         "leave out --nodes and --nodelist");
  }
  Axis& axis = *find_named(request.sweep, node_axis);
  const std::vector<host::ClusterNode> nodes =
      host::ask_nodes(variable(request.slurm.values, "partition"), environment);
  const Strings wanted =
      axis.values == Strings{"all"} ? names_of(nodes) : host::expand_node_list(join(axis.values, ","));
  const std::string reservation = variable(request.slurm.values, "reservation");
  const Strings reserved = reservation.empty() ? Strings{} : host::ask_reserved_nodes(reservation);
  axis = {.name = node_axis};
  Strings reasons;
  for (const std::string& name : wanted) {
    const host::ClusterNode* node = find_named(nodes, name);
    if (node == nullptr) {
      fail(Fault::usage, "--sweep node: the partition has no node '" + name + "'",
           "give all, or another --partition; this one has " + first_few(names_of(nodes)));
    }
    if (const std::string why = why_left_out(*node, reserved); !why.empty()) {
      axis.left_out[name] = why;
      reasons.push_back(join({name, " (", why, ")"}, ""));
    } else if (axis.sizes.emplace(name, std::pair(node->gpus, node->cpus)).second) {
      axis.values.push_back(name);
    }
  }
  if (axis.values.empty()) {
    fail(Fault::machine,
         "--sweep node: no node takes jobs" + (reasons.empty() ? "" : ": " + first_few(reasons)),
         "see sinfo --list-reasons; to check a drained node, log in to it and add --scheduler local");
  }
  if (!reasons.empty()) warn("the sweep leaves out " + first_few(reasons));
}

void pin_to_node(Request& request, const std::string& node) {
  request.slurm.values["nodelist"] = node;
  const auto& sizes = find_named(request.sweep, node_axis)->sizes;
  if (!sizes.contains(node)) return;
  catalog::Cluster& cluster = request.site.cluster;
  std::tie(cluster.gpus_per_node, cluster.cpus_per_node) = sizes.at(node);
  if (request.all_gpus && find_named(request.sweep, "gpus") == nullptr) {
    request.gpus = std::max(1, gpus_on_node(request));
  }
}

}  // namespace molrun::plan
