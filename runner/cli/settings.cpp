#include "cli/settings.hpp"

#include <algorithm>

#include "catalog/names.hpp"
#include "runtimes/runtime.hpp"
#include "support/pattern.hpp"

namespace molrun::cli {
namespace {

std::optional<int> read_count(const Arguments& arguments, const std::string& name, int fewest, int most) {
  if (!arguments.has(name)) return std::nullopt;
  if (const std::string text = arguments.last(name); contains(text, ",")) {
    fail(Fault::usage, "--" + name + " takes one number",
         "to run once with each value, use --sweep " + name + "=" + text);
  }
  const catalog::Param count{.type = catalog::ParamType::integer, .min = fewest, .max = most};
  return static_cast<int>(std::get<std::int64_t>(
      at_place("--" + name, [&] { return catalog::parse_value(count, arguments.last(name)); })));
}

// "2,3" or "0-3,6"
std::vector<int> read_gpu_ids(const std::string& text) {
  const Pattern number_or_range(R"(^\d{1,3}(-\d{1,3})?$)", Pattern::Use::match);
  std::vector<int> ids;
  for (const std::string& item : split(text, ',')) {
    const Strings ends = split(trim(item), '-');
    if (!number_or_range.matches(trim(item)) || std::stoi(ends.front()) > std::stoi(ends.back())) {
      fail(Fault::usage, "--gpu-ids: '" + item + "' is not a number or a range",
           "write it as 2,3 or 0-3, with the numbers that molrun gpus shows");
    }
    for (int id = std::stoi(ends.front()); id <= std::stoi(ends.back()); ++id) {
      if (std::ranges::count(ids, id) > 0) {
        fail(Fault::usage, "--gpu-ids: GPU " + std::to_string(id) + " is given twice", "name each GPU once");
      }
      ids.push_back(id);
    }
  }
  return ids;
}

}  // namespace

std::vector<Option> slurm_options() {
  std::vector<Option> options;
  for (const catalog::JobOption& option : catalog::job_options()) {
    options.push_back({option.name, option.value, option.help, "Slurm"});
  }
  options.push_back({"exclusive", "", "Do not share the nodes with other jobs", "Slurm"});
  options.push_back({"sbatch-arg", "OPTION", "Pass this option on to sbatch; may be repeated", "Slurm"});
  return options;
}

catalog::JobOptions read_job_options(const Arguments& arguments) {
  catalog::JobOptions options{.exclusive = arguments.flag("exclusive")};
  for (const catalog::JobOption& option : catalog::job_options()) {
    if (arguments.has(option.name)) {
      at_place("--" + option.name,
               [&] { catalog::set_job_option(options, option.name, arguments.last(option.name)); });
    }
  }
  for (const std::string& text : arguments.all("sbatch-arg")) {
    at_place("--sbatch-arg", [&] { catalog::add_sbatch_arg(options, text); });
  }
  return options;
}

std::vector<Option> store_options() {
  return {site_option(),
          {"runtime", "NAME", "The container runtime whose images to look at; by default, the site's"}};
}

Option site_option() {
  return {"site", "NAME|FILE",
          "The profile of the machine or cluster; by default, recognised by host name or Slurm partitions"};
}

std::vector<Option> setting_options() {
  std::vector<Option> options{
      {"gpus", "N|all", "The number of GPUs to use on each node; the run waits until they are free"},
      {"gpu-ids", "I,J", "Use these particular GPUs, by the numbers that molrun gpus shows"},
      {"cpus", "N", "The number of CPUs to use on each node"},
      {"allow-busy-gpus", "", "Use a GPU even if a program outside molrun is using it"},
      site_option(),
      {"runtime", "NAME",
       join(names_of(runtimes::runtime_kinds()), ", ") + "; " + runtimes::containerless_runtime() +
           " uses no container"},
      {"scheduler", "NAME",
       "local runs on this machine, and slurm submits jobs; by default, the site's choice"},
      {"rocm", "VERSION",
       "The ROCm version: of the image, or without a container, of the module or folder in /opt"},
      {"venv", "DIR", "Run without a container, in the Python or conda environment in this folder"},
      {"conda", "NAME", "Run without a container, after activating this conda environment"},
      {"module", "NAME", "Run without a container, after loading this environment module; may be repeated"},
      {"bind", "SRC[:DST[:ro]]",
       "Make the path SRC visible in the container, at DST if given; ro is read-only; may be repeated"},
      {"env", "NAME[=VALUE]",
       "Set an environment variable; NAME alone passes on your value without recording it; may be repeated"}};
  for (const Option& option : slurm_options()) options.push_back(option);
  return options;
}

commands::SettingOptions read_setting_options(const Arguments& arguments) {
  const bool all_gpus = lower_case(arguments.last("gpus")) == "all";
  commands::SettingOptions options{
      .site = arguments.given("site"),
      .runtime = arguments.last("runtime"),
      .scheduler = arguments.last("scheduler"),
      .rocm = arguments.last("rocm"),
      .venv = arguments.given("venv"),
      .conda = arguments.given("conda"),
      .modules = arguments.all("module"),
      .variables = arguments.all("env"),
      .cpus = read_count(arguments, "cpus", 1, 100'000),
      .gpus = all_gpus ? std::nullopt : read_count(arguments, "gpus", 0, catalog::most_gpus),
      .nodes = read_count(arguments, "nodes", 1, 100'000),
      .all_gpus = all_gpus,
      .allow_busy_gpus = arguments.flag("allow-busy-gpus"),
      .slurm = read_job_options(arguments)};
  if (arguments.has("gpu-ids")) options.gpu_ids = read_gpu_ids(join(arguments.all("gpu-ids"), ","));
  if (arguments.has("rocm")) at_place("--rocm", [&] { catalog::require_version(options.rocm); });
  for (const std::string& text : arguments.all("bind")) {
    options.binds.push_back(at_place("--bind", [&] { return catalog::parse_mount(text); }));
  }
  return options;
}

}  // namespace molrun::cli
