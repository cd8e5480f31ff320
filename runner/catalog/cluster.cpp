#include "catalog/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/yaml.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"

namespace molrun::catalog {
namespace {

bool matches(const std::string& text, const char* expression) {
  return Pattern(expression, Pattern::Use::match).matches(text);
}

std::string plain_time(const std::string& text) {
  const std::int64_t minutes = parse_minutes(text).value_or(0);
  if (minutes == 0) {
    fail(Fault::usage, "'" + text + "' is not a time limit", "write it as 30m, 2h, 1d or 02:30:00");
  }
  const std::string days = minutes >= 1440 ? fmt::format("{}-", minutes / 1440) : "";
  return fmt::format("{}{:02}:{:02}:00", days, minutes / 60 % 24, minutes % 60);
}

std::string plain_memory(const std::string& text) {
  const auto amount = Pattern(R"(^(?i:(\d{1,9}[KMGT]?)(?:i?B)?)$)").find_in(text);
  if (!amount) fail(Fault::usage, "'" + text + "' is not an amount of memory", "write it as 500M or 64G");
  return *amount;
}

int read_count(const Yaml& map, const std::string& key) {
  const Yaml* node = map.find(key);
  if (node == nullptr) return 0;
  const std::int64_t count = parse_integer(node->text()).value_or(0);
  if (count < 1 || count > 10'000'000) {
    node->reject(fmt::format("'{}' cannot be '{}'", key, node->text()), "give a whole number from 1");
  }
  return static_cast<int>(count);
}

Interconnect read_interconnect(const Yaml& node) {
  node.allow_keys({"devices", "env", "mpi"});
  Interconnect interconnect{.devices = node.texts("devices"), .mpi = node.text("mpi")};
  for (const Yaml& entry : node.variables()) interconnect.env[entry.key()] = entry.text();
  return interconnect;
}

std::string read_scratch(const Yaml& node) {
  std::string folder = node.text("scratch");
  if (!folder.empty() && (!folder.starts_with('/') || contains(replace_all(folder, "$USER", ""), "$"))) {
    node.at("scratch").reject("'scratch' must be an absolute path, with no variable but $USER",
                              "write it as /local/$USER; molrun finds a job's TMPDIR by itself");
  }
  return folder;
}

}  // namespace

const std::vector<JobOption>& job_options() {
  static const std::vector<JobOption> options{
      {"account", "account", "NAME", "The Slurm account that the jobs are charged to"},
      {"partition", "partition", "NAME", "The partition (queue) to submit to; by default, the site's"},
      {"constraint", "constraint", "FEATURES", "Use only nodes with these Slurm features, such as cpx"},
      {"nodelist", "nodelist", "NAMES", "The nodes to run on"},
      {"qos", "qos", "NAME", "The Slurm quality of service (QOS) to ask for"},
      {"reservation", "reservation", "NAME", "A reservation to run in"},
      {"time", "time", "LIMIT", "The time limit of each job, such as 30m, 2h, 1d or 02:30:00"},
      {"memory", "mem", "SIZE", "The memory to ask for on each node, such as 64G"}};
  return options;
}

void set_job_option(JobOptions& options, const std::string& name, const std::string& text) {
  const std::string plain = name == "time" ? plain_time(text) : name == "memory" ? plain_memory(text) : text;
  if (!matches(plain, R"(^[^\s#'"\\]+$)")) {
    fail(Fault::usage, "'" + text + "' cannot be written in a batch script",
         "give one word, without quotes or #");
  }
  options.values[name] = plain;
}

void add_sbatch_arg(JobOptions& options, const std::string& text) {
  if (!matches(text, R"(^(--[a-z-]+(=[^\n\r#"\\]*)?|-[a-zA-Z][^\s#'"\\]*)$)")) {
    fail(Fault::usage, "'" + text + "' is not one option of sbatch",
         "write it as --sbatch-arg=--mail-type=END, without quotes or # in it");
  }
  if (matches(text, "^(--(array|chdir|error|job-name|output|wait|wrap)(=|$)|-[aDeJoW])")) {
    fail(Fault::usage, "molrun sets " + split(text, '=').front() + " itself",
         "leave it out; --sweep makes an array, and --out names the folder");
  }
  for (const JobOption& option : job_options()) {
    if (text.starts_with("--" + option.sbatch_name + "=")) {
      return set_job_option(options, option.name, text.substr(text.find('=') + 1));
    }
  }
  options.sbatch_args.push_back(text);
}

void fill_in(JobOptions& options, const JobOptions& defaults) {
  options.values.insert(defaults.values.begin(), defaults.values.end());
  options.exclusive = options.exclusive || defaults.exclusive;
  options.sbatch_args.insert(options.sbatch_args.begin(), defaults.sbatch_args.begin(),
                             defaults.sbatch_args.end());
}

std::optional<std::int64_t> parse_minutes(const std::string& text) {
  const auto number = [](const std::string& digits) { return parse_integer(digits).value_or(0); };
  if (matches(text, R"(^\d{1,6}(m|min|h|d)$)")) {
    return number(text.substr(0, text.find_first_of("mhd"))) * (text.ends_with('d')   ? 1440
                                                                : text.ends_with('h') ? 60
                                                                                      : 1);
  }
  if (!matches(text, R"(^(\d{1,4}-)?\d{1,6}(:\d{1,2}){0,2}$)")) return std::nullopt;
  const Strings halves = split(text, '-');
  Strings clock = split(halves.back(), ':');
  if (halves.size() == 1 && clock.size() < 3) clock.insert(clock.begin(), "0");
  clock.resize(3);
  return (halves.size() == 2 ? 1440 * number(halves[0]) : 0) + 60 * number(clock[0]) + number(clock[1]) +
         (number(clock[2]) + 59) / 60;
}

bool sets_memory(const JobOptions& options) {
  return options.values.contains("memory") ||
         std::ranges::any_of(options.sbatch_args,
                             [](const std::string& arg) { return arg.starts_with("--mem-per-"); });
}

std::optional<std::int64_t> minutes_of(const JobOptions& options) {
  return parse_minutes(variable(options.values, "time"));
}

JobOptions read_job_options(const Yaml& node) {
  Strings keys = names_of(job_options());
  append(keys, {"exclusive", "sbatch_args"});
  node.allow_keys(keys);
  JobOptions options{.exclusive = node.flag("exclusive")};
  for (const Yaml& entry : node.entries()) {
    if (find_named(job_options(), entry.key()) == nullptr) continue;
    const std::string& text = entry.text();
    at_place(entry.place(), [&] { set_job_option(options, entry.key(), text); });
  }
  for (const Yaml& item : node.items("sbatch_args")) {
    const std::string& text = item.text();
    at_place(item.place(), [&] { add_sbatch_arg(options, text); });
  }
  return options;
}

Cluster read_cluster(const Yaml& node) {
  node.allow_keys({"gpus_per_node", "cpus_per_node", "cpus_per_gpu", "needs_gpu", "account_pattern",
                   "features", "max_array", "max_running", "modules", "purge_modules", "interconnect",
                   "module_setup", "conda_module", "scratch", "network"});
  const Yaml* interconnect = node.find("interconnect");
  return {.gpus_per_node = read_count(node, "gpus_per_node"),
          .cpus_per_node = read_count(node, "cpus_per_node"),
          .cpus_per_gpu = read_count(node, "cpus_per_gpu"),
          .needs_gpu = node.flag("needs_gpu"),
          .account_pattern = node.text("account_pattern"),
          .features = node.texts("features"),
          .max_array = read_count(node, "max_array"),
          .max_running = read_count(node, "max_running"),
          .modules = node.texts("modules"),
          .purge_modules = node.flag("purge_modules"),
          .interconnect = interconnect != nullptr ? read_interconnect(*interconnect) : Interconnect{},
          .module_setup = node.text("module_setup"),
          .conda_module = node.text("conda_module"),
          .scratch = read_scratch(node),
          .network = node.find("network") == nullptr || node.flag("network")};
}

}  // namespace molrun::catalog
