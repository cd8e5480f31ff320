#include "host/slurm.hpp"

#include <algorithm>

#include "host/sysfs.hpp"
#include "support/process.hpp"

namespace molrun::host {
namespace {

// Slurm writes "16+" where nodes differ.
int leading_number(const std::string& text) {
  return static_cast<int>(parse_integer(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0));
}

// "gpu:8", "gpu:mi210:4(S:0-1),nic:1"
void read_gres(const std::string& text, NodeGroup& group) {
  for (const std::string& entry : split(text, ',')) {
    const Strings fields = split(split(entry, '(').front(), ':');
    if (fields.front() != "gpu") continue;
    group.gpus += leading_number(fields.back());
    if (fields.size() > 2) group.gpu_type = fields[1];
  }
}

}  // namespace

std::optional<Allocation> allocation_of(const Environment& environment) {
  const auto number = [&](const char* name) { return leading_number(variable(environment, name)); };
  const std::string job = variable(environment, "SLURM_JOB_ID");
  if (job.empty()) return std::nullopt;
  return Allocation{.scheduler = "slurm",
                    .job = job,
                    .nodes = std::max(1, number("SLURM_JOB_NUM_NODES")),
                    .cpus = number("SLURM_CPUS_ON_NODE"),
                    .gpus = number("SLURM_GPUS_ON_NODE"),
                    .on_node = environment.contains("SLURMD_NODENAME")};
}

bool has_slurm(const Environment& environment) {
  const auto sbatch = find_program("sbatch", variable(environment, "PATH"));
  if (!sbatch) return false;
  if (environment.contains("SLURM_CONF")) return is_present(environment.at("SLURM_CONF"));
  // Only a distribution's package is ever installed without being set up.
  std::error_code ignored;
  return !fs::equivalent(*sbatch, "/usr/bin/sbatch", ignored) || environment.contains("SLURM_CONF_SERVER") ||
         std::ranges::any_of(
             Strings{"/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/run/slurm/conf"},
             [](const std::string& file) { return is_present(file); });
}

std::vector<NodeGroup> parse_sinfo(const std::string& text) {
  std::vector<NodeGroup> groups;
  for (const std::string& line : split(text, '\n')) {
    const Strings fields = words(line);
    if (fields.size() != 5) continue;
    NodeGroup& group = groups.emplace_back(NodeGroup{.partition = replace_all(fields[0], "*", ""),
                                                     .is_default = fields[0].ends_with('*'),
                                                     .host = fields[1],
                                                     .cpus = leading_number(fields[2])});
    read_gres(fields[3], group);
    if (fields[4] != "(null)") group.features = split(fields[4], ',');
  }
  return groups;
}

std::vector<NodeGroup> ask_sinfo(const Environment& environment) {
  if (!has_slurm(environment)) return {};
  return parse_sinfo(capture({{"sinfo", "--all", "--noheader", "--format=%P %n %c %G %f"}}).out);
}

std::vector<NodeGroup> in_partition(std::vector<NodeGroup> groups, const std::string& partitions) {
  std::erase_if(groups, [&](const NodeGroup& group) {
    return partitions.empty() ? !group.is_default : !is_one_of(group.partition, split(partitions, ','));
  });
  return groups;
}

int ask_max_array(const Environment& environment) {
  if (!has_slurm(environment)) return 0;
  return leading_number(Fields(capture({{"scontrol", "show", "config"}}).out, '=').text("MaxArraySize"));
}

}  // namespace molrun::host
