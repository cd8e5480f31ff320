#include "cli/settings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <span>

#include "catalog/course.hpp"
#include "catalog/names.hpp"
#include "cli/class_rules.hpp"
#include "commands/secrets.hpp"
#include "host/processes.hpp"
#include "host/slurm.hpp"
#include "plan/execution_environment.hpp"
#include "runtimes/runtime.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun {
namespace {

Config read_config(const World& world) { return load_config(config_file(world.environment)); }

std::string first_of(const Strings& choices) {
  const auto found = std::ranges::find_if(choices, [](const std::string& choice) { return !choice.empty(); });
  return found != choices.end() ? *found : "";
}

std::optional<int> read_count(const Arguments& arguments, const std::string& name, int fewest, int most) {
  if (!arguments.has(name)) return std::nullopt;
  if (const std::string text = arguments.last(name); contains(text, ",")) {
    fail(Fault::usage, "--" + name + " takes one number",
         "for a run with each: --sweep " + name + "=" + text);
  }
  const Param count{.type = ParamType::integer, .min = fewest, .max = most};
  return static_cast<int>(std::get<std::int64_t>(
      at_place("--" + name, [&] { return parse_value(count, arguments.last(name)); })));
}

void read_binds_and_variables(const Arguments& arguments, Request& request) {
  for (const std::string& text : arguments.all("bind")) {
    const Mount& mount = request.binds.emplace_back(at_place("--bind", [&] { return parse_mount(text); }));
    if (!is_present(mount.source)) {
      fail(Fault::usage, "--bind: " + mount.source.string() + " does not exist", "check the spelling");
    }
  }
  for (const std::string& text : arguments.all("env")) {
    const std::string name = split(text, '=').front();
    if (!is_variable_name(name)) {
      fail(Fault::usage, "--env: '" + name + "' cannot name a variable",
           "use letters, digits and underscores");
    }
    if (name == text && !own_environment().contains(name)) {
      fail(Fault::usage, "--env: you have no variable " + name,
           "export it first, or write --env " + name + "=VALUE");
    }
    if (name == text) {
      request.secrets.push_back(name);
    } else {
      request.env[name] = text.substr(name.size() + 1);
    }
  }
}

void read_venv(const std::string& folder, Request& request) {
  if (std::error_code absent; folder.empty() || fs::directory_iterator(fs::path(folder) / "bin", absent) ==
                                                    fs::directory_iterator()) {
    fail(Fault::usage, "--venv: '" + folder + "' has no programs in bin/",
         "name the folder of a Python or conda environment");
  }
  if (!is_one_of(request.runtime, {"", "host"})) {
    fail(Fault::usage, "--venv is for software on the host, not in " + request.runtime,
         "leave out --runtime");
  }
  request.venv = absolute_path(folder);
  request.runtime = "host";
}

// The first pattern that means one folder; or else the first, for the plan to complain of.
fs::path find_storage(const Strings& patterns, const Environment& environment) {
  const std::string user = first_of({variable(environment, "USER"), user_name(::geteuid())});
  for (const std::string& pattern : patterns) {
    const auto folders = matching_paths(replace_all(pattern, "$USER", user) + "/");
    if (folders.size() == 1) return absolute_path(folders.front());
  }
  return patterns.empty() ? "" : replace_all(patterns.front(), "$USER", user);
}

// Programs would fill the home folder with these.
void move_caches(Request& request, const Environment& environment) {
  const fs::path cache = cache_folder(request);
  const Environment folders{{"CONDA_PKGS_DIRS", "conda"}, {"HF_HOME", "huggingface"},
                            {"PIP_CACHE_DIR", "pip"},     {"TORCH_HOME", "torch"},
                            {"UV_CACHE_DIR", "uv"},       {"UV_PYTHON_INSTALL_DIR", "python"},
                            {"XDG_CACHE_HOME", "other"}};
  for (const auto& [name, folder] : folders) {
    if (request.runtime != "host" || !environment.contains(name)) request.env.emplace(name, cache / folder);
  }
  request.binds.insert(request.binds.begin(), {cache, cache});
}

// Where the site's runtimes cannot be looked for, the plan is for the first.
std::string detect_runtime(const Settings& settings, const Request& request, const Environment& environment) {
  Strings names = settings.other_runtimes;
  if (names.empty() || (request.scheduler == "slurm" && !has_slurm(environment))) return settings.runtime;
  names.insert(names.begin(), settings.runtime);
  const auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return is_installed_runtime(name, environment); });
  return found != names.end() ? *found : settings.runtime;
}

void settle_scheduler(Request& request, const Arguments& arguments, const Environment& environment) {
  if (request.scheduler.empty()) request.scheduler = allocation_of(environment) ? "slurm" : "local";
  if (!is_one_of(request.scheduler, {"local", "slurm"})) {
    fail(Fault::usage, "unknown scheduler '" + request.scheduler + "'",
         suggest(request.scheduler, {"local", "slurm"}));
  }
  for (const Option& option : slurm_options()) {
    if (request.scheduler == "local" && arguments.has(option.name)) {
      fail(Fault::usage, "--" + option.name + " is for Slurm, and this run is local",
           "name a cluster with --site, or add --scheduler slurm");
    }
  }
}

}  // namespace

std::vector<Option> slurm_options() {
  std::vector<Option> options;
  for (const JobOption& option : job_options()) {
    options.push_back({option.name, option.value, option.help, "Slurm"});
  }
  options.push_back({"exclusive", "", "Have the nodes to yourself", "Slurm"});
  options.push_back({"sbatch-arg", "OPTION", "Another option for sbatch; may be repeated", "Slurm"});
  return options;
}

JobOptions read_job_options(const Arguments& arguments) {
  JobOptions options{.exclusive = arguments.flag("exclusive")};
  for (const JobOption& option : job_options()) {
    if (arguments.has(option.name)) {
      at_place("--" + option.name,
               [&] { set_job_option(options, option.name, arguments.last(option.name)); });
    }
  }
  for (const std::string& text : arguments.all("sbatch-arg")) {
    at_place("--sbatch-arg", [&] { add_sbatch_arg(options, text); });
  }
  return options;
}

std::vector<Option> store_options() {
  return {site_option(), {"runtime", "NAME", "The runtime whose images to look at, if not the site's"}};
}

std::vector<StoredItem> read_stored_items(Kind kind, const Arguments& arguments, const World& world) {
  const Request request = read_settings(arguments, world);
  const StorePaths stores = stores_of(request, world.environment);
  return kind == Kind::image ? stored_images(world.catalog, stores, request.runtime, world.environment)
                             : stored_datasets(world.catalog, request.site.datasets, stores);
}

std::string read_image(const std::string& text, const World& world) {
  if (text.starts_with("docker://")) return text.substr(9);
  const bool is_path = text.starts_with('.') || text.starts_with('/') || text.ends_with(".sqsh") ||
                       text.ends_with(".sif") ||
                       (is_present(text) && !world.catalog.entries(Kind::image).contains(text));
  return is_path ? absolute_path(text).string() : text;
}

Option site_option() {
  return {"site", "NAME|FILE", "The site's profile; found by the host's name unless given"};
}

Site read_site(const Arguments& arguments, const World& world) {
  const std::string name =
      first_of({arguments.last("site"), variable(world.environment, "MOLRUN_SITE"),
                joined_course(world.environment).value_or(Course{}).site, read_config(world).site});
  Site of_host = world.catalog.site_of_host(host_name());
  if (name.empty() && !arguments.has("site")) return of_host;
  Site site = world.catalog.site(name);
  if (!of_host.leases.empty()) site.leases = of_host.leases;  // or this user would have a queue of their own
  return site;
}

std::vector<Option> setting_options() {
  std::vector<Option> options{
      {"gpus", "N", "This many GPUs, on each node; the run waits until they are free"},
      {"cpus", "N", "This many CPUs, on each node"},
      {"allow-busy-gpus", "", "Take a GPU even if someone uses it outside molrun"},
      site_option(),
      {"runtime", "NAME", "podman, docker, apptainer, enroot, pyxis, or host for no container"},
      {"scheduler", "NAME", "local or slurm, if not the site's"},
      {"rocm", "VERSION", "The ROCm of the image; on the host, the one in /opt to use"},
      {"venv", "DIR", "Run on the host, in this Python or conda environment"},
      {"bind", "SRC[:DST[:ro]]", "Make a path visible in the container; may be repeated"},
      {"env", "NAME[=VALUE]", "Set a variable, or pass on yours without recording it; may be repeated"}};
  for (const Option& option : slurm_options()) options.push_back(option);
  return options;
}

Request read_settings(const Arguments& arguments, const World& world) {
  Request request{.runtime = arguments.last("runtime"),
                  .scheduler = arguments.last("scheduler"),
                  .rocm = arguments.last("rocm"),
                  .cpus = read_count(arguments, "cpus", 1, 100'000),
                  .gpus = read_count(arguments, "gpus", 0, most_gpus),
                  .nodes = read_count(arguments, "nodes", 1, 100'000),
                  .allow_busy_gpus = arguments.flag("allow-busy-gpus"),
                  .slurm = read_job_options(arguments)};
  if (arguments.has("rocm")) at_place("--rocm", [&] { require_version(request.rocm); });
  if (arguments.has("venv")) read_venv(arguments.last("venv"), request);
  read_binds_and_variables(arguments, request);
  const Environment& environment = world.environment;
  Settings variables{.runtime = variable(environment, "MOLRUN_RUNTIME")};
  // sbatch would let it win over the script anyway.
  if (const std::string account = variable(environment, "SBATCH_ACCOUNT"); !account.empty()) {
    at_place("SBATCH_ACCOUNT", [&] { set_job_option(variables.slurm, "account", account); });
  }
  Config config = read_config(world);
  const Site site = read_site(arguments, world);
  const auto course = joined_course(environment);
  const std::array layers{variables, course.value_or(Course{}).settings, config.sites[site.name],
                          config.settings, site.settings};
  const bool has_runtime = !request.runtime.empty();
  for (const Settings& settings : std::span(layers).first(layers.size() - 1)) {
    apply_settings(request, settings);
  }
  apply_site(request, site);
  settle_scheduler(request, arguments, environment);
  if (!has_runtime) {
    request.runtime = detect_runtime(
        *std::ranges::find_if_not(layers, &std::string::empty, &Settings::runtime), request, environment);
  }
  for (const Settings& settings : layers) {
    if (request.storage.folder.empty()) request.storage.folder = find_storage(settings.storage, environment);
  }
  if (!request.storage.folder.empty()) move_caches(request, environment);
  if (course) enrol(request, *course, arguments.has("time"));
  take_out_secrets(request);
  return request;
}

void recall_secrets(const Request& request, const World& world) {
  if (request.secrets.empty()) return;
  Config config = read_config(world);
  const Settings of_site = is_present(request.site.file) ? load_site(request.site.file).settings : Settings{};
  for (const Settings& settings : {joined_course(world.environment).value_or(Course{}).settings,
                                   config.sites[request.site.name], config.settings, of_site}) {
    for (const auto& [name, value] : settings.env) {
      if (is_one_of(name, request.secrets)) ::setenv(name.c_str(), value.c_str(), 0);
    }
  }
}

std::pair<std::string, std::string> split_assignment(const std::string& option, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    fail(Fault::usage, fmt::format("--{}: '{}' has no value", option, text),
         fmt::format("write --{} {}=VALUE", option, text));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace molrun
