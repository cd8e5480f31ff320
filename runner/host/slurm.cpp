#include "host/slurm.hpp"

#include <algorithm>

#include "catalog/recipe.hpp"
#include "host/sysfs.hpp"
#include "support/pattern.hpp"
#include "support/process.hpp"

namespace molrun::host {
namespace {

// Slurm writes "16+" where nodes differ.
int leading_number(const std::string& text) {
  const auto number = parse_integer(text.substr(0, text.find_first_not_of("0123456789")));
  return static_cast<int>(std::min<std::int64_t>(number.value_or(0), 100'000'000));
}

// "gpu:8", "gpu:mi210:4(S:0-1),nic:1"
void read_gres(const std::string& text, NodeGroup& group) {
  for (const std::string& entry : split(text, ',')) {
    const Strings fields = split(split(entry, '(').front(), ':');
    if (fields.front() != "gpu") continue;
    group.gpus = std::min(group.gpus + leading_number(fields.back()), catalog::most_gpus);
    if (fields.size() > 2) group.gpu_type = fields[1];
  }
}

// A controller that has hung would keep a command waiting for minutes. SINFO_PARTITION would hide partitions.
std::string answer_of(const Strings& argv, int most_seconds = 60) {
  Strings limited{"env", "-u", "SINFO_PARTITION", "timeout", std::to_string(most_seconds)};
  append(limited, argv);
  return capture({limited}).out;
}

// The words KEY=VALUE of scontrol's output.
Fields fields_of(const std::string& text) { return {join(words(text), "\n"), '='}; }

// Depending on the release: "gpu:2", "gres:gpu:mi210:2", "cpu=4,gres/gpu=2"; without a number, 1.
std::optional<int> gpus_in_request(const std::string& text) {
  std::optional<int> gpus;
  for (const std::string& entry : split(text, ',')) {
    if (!Pattern("^(gres[:/])?gpu($|[:=])", Pattern::Use::match).matches(entry)) continue;
    const auto count = parse_integer(entry.substr(entry.find_last_of(":=") + 1));
    gpus = gpus.value_or(0) +
           static_cast<int>(std::clamp<std::int64_t>(count.value_or(1), 0, catalog::most_gpus));
  }
  return gpus;
}

}  // namespace

std::optional<Allocation> allocation_of(const Environment& environment) {
  const auto number = [&](const char* name) { return leading_number(variable(environment, name)); };
  const std::string job = variable(environment, "SLURM_JOB_ID");
  if (job.empty()) return std::nullopt;
  const std::int64_t cpus =
      std::int64_t{number("SLURM_CPUS_PER_TASK")} * std::max(1, number("SLURM_TASKS_PER_NODE"));
  return Allocation{
      .scheduler = "slurm",
      .job = job,
      .nodes = std::max(1, number("SLURM_JOB_NUM_NODES")),
      .cpus = number("SLURM_CPUS_ON_NODE"),
      .gpus = number("SLURM_GPUS_ON_NODE"),
      .requested_cpus =
          cpus > 0 ? std::optional(static_cast<int>(std::min<std::int64_t>(cpus, 1 << 20))) : std::nullopt,
      .on_node = environment.contains("SLURMD_NODENAME")};
}

Strings srun_with_gpus(int gpus) {
  Strings argv{"env"};
  // These may name a type of GPU, which srun refuses beside a plain number.
  for (const char* name : {"SLURM_GPUS", "SLURM_GPUS_PER_NODE", "SLURM_GPUS_PER_SOCKET",
                           "SLURM_GPUS_PER_TASK", "SLURM_TRES_PER_TASK"}) {
    append(argv, {"-u", name});
  }
  append(argv, {"srun", gpus > 0 ? "--gres=gpu:" + std::to_string(gpus) : "--gres=none"});
  return argv;
}

JobGpus parse_job_gpus(const std::string& scontrol_output) {
  const Fields job = fields_of(scontrol_output);
  NodeGroup node;
  read_gres(job.text("GRES"), node);
  const std::int64_t nodes = std::max(1, leading_number(job.text("NumNodes")));
  const auto on_each_node = [&](std::int64_t total) {
    return static_cast<int>(std::min<std::int64_t>((total + nodes - 1) / nodes, catalog::most_gpus));
  };
  JobGpus gpus{.requested = gpus_in_request(job.text("TresPerNode")), .held = node.gpus};
  if (gpus.requested) return gpus;
  if (const auto of_job = gpus_in_request(job.text("TresPerJob"))) {
    gpus.requested = on_each_node(*of_job);
  } else if (const auto of_task = gpus_in_request(job.text("TresPerTask"))) {
    gpus.requested = on_each_node(std::int64_t{*of_task} * std::max(1, leading_number(job.text("NumTasks"))));
  }
  return gpus;
}

std::optional<JobGpus> ask_job_gpus(const Allocation& allocation, const Environment& environment) {
  if (!has_slurm(environment)) return std::nullopt;
  const std::string answer = answer_of({"scontrol", "--details", "show", "job", allocation.job});
  // The id of an array's last task is also that of the whole array.
  const std::size_t start = answer.find("JobId=" + allocation.job + " ");
  if (start == std::string::npos) return std::nullopt;
  return parse_job_gpus(answer.substr(start, answer.find("\nJobId=", start) - start));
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
    if (fields.size() < 5) continue;
    NodeGroup& group = groups.emplace_back(NodeGroup{.partition = replace_all(fields[0], "*", ""),
                                                     .is_default = fields[0].ends_with('*'),
                                                     .host = fields[1],
                                                     .cpus = leading_number(fields[2])});
    read_gres(fields[3], group);
    if (fields[4] != "(null)") group.features = split(fields[4], ',');
    if (fields.size() < 8) continue;
    group.megabytes = leading_number(fields[5]);
    group.is_usable =
        fields[6] == "up" && !Pattern("^(down|drain|fail|inval)", Pattern::Use::match).matches(fields[7]);
  }
  return groups;
}

std::vector<NodeGroup> ask_sinfo(const Environment& environment, int most_seconds) {
  if (!has_slurm(environment)) return {};
  return parse_sinfo(
      answer_of({"sinfo", "--all", "--noheader", "--format=%P %n %c %G %f %m %a %T"}, most_seconds));
}

std::vector<NodeGroup> in_partition(std::vector<NodeGroup> groups, const std::string& partitions) {
  std::erase_if(groups, [&](const NodeGroup& group) {
    return partitions.empty() ? !group.is_default : !is_one_of(group.partition, split(partitions, ','));
  });
  return groups;
}

Strings partitions_of(const std::vector<NodeGroup>& groups) {
  Strings names;
  for (const NodeGroup& group : groups) {
    if (!is_one_of(group.partition, names)) names.push_back(group.partition);
  }
  return names;
}

PartitionLimits parse_limits(const std::string& partition, const std::string& config) {
  const Fields own = fields_of(partition);
  const Fields general(config, '=');
  // A partition's setting replaces both forms of the cluster's.
  const auto megabytes = [&](const std::string& key, const std::string& unit) {
    const bool is_own = leading_number(own.text(key + "CPU")) + leading_number(own.text(key + "Node")) > 0;
    return leading_number((is_own ? own : general).text(key + unit));
  };
  return {
      .default_minutes = catalog::parse_minutes(own.text("DefaultTime")).value_or(0),
      .most_minutes = catalog::parse_minutes(own.text("MaxTime")).value_or(0),
      .default_megabytes_per_cpu = megabytes("DefMemPer", "CPU"),
      .default_megabytes_per_node = megabytes("DefMemPer", "Node"),
      .most_megabytes_per_cpu = megabytes("MaxMemPer", "CPU"),
      .most_megabytes_per_node = megabytes("MaxMemPer", "Node"),
      .has_default_per_gpu = contains(own.text("JobDefaults") + general.text("JobDefaults"), "DefMemPerGPU")};
}

PartitionLimits ask_limits(const std::string& partition) {
  return parse_limits(answer_of({"scontrol", "--all", "show", "partition", partition}),
                      answer_of({"scontrol", "show", "config"}));
}

int ask_max_array(const Environment& environment) {
  if (!has_slurm(environment)) return 0;
  return leading_number(Fields(answer_of({"scontrol", "show", "config"}), '=').text("MaxArraySize"));
}

}  // namespace molrun::host
