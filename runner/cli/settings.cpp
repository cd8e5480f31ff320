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
         "for a run with each: --sweep " + name + "=" + text);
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
      fail(Fault::usage, "--gpu-ids: '" + item + "' is no number or range",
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
  options.push_back({"exclusive", "", "Have the nodes to yourself", "Slurm"});
  options.push_back({"sbatch-arg", "OPTION", "Another option for sbatch; may be repeated", "Slurm"});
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
  return {site_option(), {"runtime", "NAME", "The runtime whose images to look at, if not the site's"}};
}

Option site_option() {
  return {"site", "NAME|FILE", "The site's profile; found by host name or Slurm's partitions unless given"};
}

std::vector<Option> setting_options() {
  std::vector<Option> options{
      {"gpus", "N|all", "This many GPUs, on each node; the run waits until they are free"},
      {"gpu-ids", "I,J", "These GPUs, as molrun gpus numbers them"},
      {"cpus", "N", "This many CPUs, on each node"},
      {"allow-busy-gpus", "", "Take a GPU even if someone uses it outside molrun"},
      site_option(),
      {"runtime", "NAME",
       join(names_of(runtimes::runtime_kinds()), ", ") + "; " + runtimes::containerless_runtime() +
           " uses no container"},
      {"scheduler", "NAME", "local or slurm, if not the site's"},
      {"rocm", "VERSION", "The ROCm of the image; on the host, the one in /opt or the module to use"},
      {"venv", "DIR", "Run on the host, in this Python or conda environment"},
      {"conda", "NAME", "Run on the host, after activating this conda environment"},
      {"module", "NAME", "Run on the host, after loading this module; may be repeated"},
      {"bind", "SRC[:DST[:ro]]", "Make a path visible in the container; may be repeated"},
      {"env", "NAME[=VALUE]", "Set a variable, or pass on yours without recording it; may be repeated"}};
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
