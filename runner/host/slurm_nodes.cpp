#include "host/slurm_nodes.hpp"

#include "host/slurm.hpp"
#include "support/error.hpp"
#include "support/excerpt.hpp"
#include "support/pattern.hpp"
#include "support/process.hpp"

namespace molrun::host {

// The first field is a line as parse_sinfo reads it. The reason is free text, and so comes last.
std::vector<ClusterNode> parse_nodes(const std::string& text, const std::string& partitions) {
  std::vector<ClusterNode> nodes;
  for (const std::string& line : split(text, '\n')) {
    const Strings fields = split(line, '\t');
    if (fields.size() < 3) continue;
    for (const NodeGroup& group : in_partition(parse_sinfo(fields[0]), partitions)) {
      if (find_named(nodes, group.host) != nullptr) continue;
      const std::string reason = join({fields.begin() + 2, fields.end()}, " ");
      nodes.push_back({.name = group.host,
                       .state = fields[1],
                       .reason = reason == "none" ? "" : printable(reason),
                       .cpus = group.cpus,
                       .gpus = group.gpus});
    }
  }
  return nodes;
}

std::vector<ClusterNode> ask_nodes(const std::string& partitions, const Environment& environment) {
  if (!has_slurm(environment)) return {};
  return parse_nodes(
      capture({{"sinfo", "--all", "--Node", "--noheader", "--format=%P %N %c %G %f\t%T\t%E"}}).out,
      partitions);
}

bool takes_jobs(const ClusterNode& node) {
  return !Pattern(R"(^(down|drain|fail|future|inval|unknown|perfctrs)|\*)", Pattern::Use::match)
              .matches(node.state);
}

bool is_reserved(const ClusterNode& node) {
  return node.state.starts_with("reserved") || node.state.starts_with("maint") || node.state.ends_with('$');
}

Strings ask_reserved_nodes(const std::string& reservation) {
  const auto list =
      Pattern(R"( Nodes=([^\s(]+))")
          .find_in(capture({{"scontrol", "--oneliner", "show", "reservation", reservation}}).out);
  if (!list) {
    fail(Fault::usage, "there is no reservation '" + reservation + "' with nodes",
         "see: scontrol show reservation");
  }
  return expand_node_list(*list);
}

Strings expand_node_list(const std::string& list) {
  const Output answer = capture({{"scontrol", "show", "hostnames", "--", list}});
  if (answer.exit_code != 0 || !answer.err.empty() || trim(answer.out).empty()) {
    fail(Fault::usage, "'" + list + "' is not a list of nodes", "write it as n1,n2 or 'n[1-8]', or give all",
         excerpt_of(answer.err));
  }
  return words(answer.out);
}

}  // namespace molrun::host
