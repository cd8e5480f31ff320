#include "commands/settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "classes/enrolment.hpp"
#include "commands/secrets.hpp"
#include "commands/site_recognition.hpp"
#include "host/processes.hpp"
#include "host/slurm.hpp"
#include "runtimes/runtime.hpp"
#include "schedulers/scheduler.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::commands {
namespace {

catalog::Config read_config(const plan::World& world) {
  return catalog::load_config(config_file(world.environment));
}

std::string first_of(const Strings& choices) {
  const auto found = std::ranges::find_if(choices, [](const std::string& choice) { return !choice.empty(); });
  return found != choices.end() ? *found : "";
}

void add_binds_and_variables(const SettingOptions& options, plan::Request& request) {
  request.binds = options.binds;
  for (const catalog::Mount& mount : options.binds) {
    if (!is_present(mount.source)) {
      fail(Fault::usage, "--bind: " + mount.source.string() + " does not exist", "check the spelling");
    }
  }
  for (const std::string& text : options.variables) {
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

void use_venv(const std::string& folder, plan::Request& request) {
  if (std::error_code absent; folder.empty() || fs::directory_iterator(fs::path(folder) / "bin", absent) ==
                                                    fs::directory_iterator()) {
    fail(Fault::usage, "--venv: '" + folder + "' has no programs in bin/",
         "name the folder of a Python or conda environment");
  }
  request.venv = absolute_path(folder);
}

void use_host_software(const SettingOptions& options, plan::Request& request) {
  if (!is_one_of(request.runtime, {"", runtimes::containerless_runtime()})) {
    const std::string option = options.venv ? "--venv" : options.conda ? "--conda" : "--module";
    fail(Fault::usage,
         option + " is for runs without a container, and cannot be used with " + request.runtime,
         "leave out --runtime");
  }
  request.runtime = runtimes::containerless_runtime();
  if (options.venv && options.conda) {
    fail(Fault::usage, "--venv and --conda each name a Python environment", "give one of them");
  }
  if (options.venv) use_venv(*options.venv, request);
  if (options.conda) {
    const std::string& name = *options.conda;
    if (name.empty() || name.starts_with('-')) {
      fail(Fault::usage, "--conda: '" + name + "' names no environment", "conda env list shows yours");
    }
    if (contains(name, "/")) at_place("--conda", [&] { require_folder(name); });
    request.conda = contains(name, "/") ? absolute_path(name).string() : name;
  }
  for (const std::string& name : options.modules) {
    if (words(name).size() != 1 || name.starts_with('-')) {
      fail(Fault::usage, "--module: '" + name + "' is not the name of one module",
           "repeat the option for each; module avail shows them");
    }
    request.modules.push_back(name);
  }
}

void use_gpu_ids(const std::vector<int>& ids, plan::Request& request, const Environment& environment) {
  if (plan::is_remote(request, environment)) {
    fail(Fault::usage, "--gpu-ids: Slurm chooses the GPUs of a job",
         "ask for --gpus all; or get an allocation, and choose among its GPUs there");
  }
  if (request.gpus == 0 || request.gpus > std::ssize(ids)) {
    fail(Fault::usage,
         "--gpus is " + std::to_string(*request.gpus) + ", but --gpu-ids names " +
             count_of(std::ssize(ids), "GPU"),
         "leave out --gpus");
  }
  request.gpu_ids = ids;
  if (!request.gpus) request.gpus = static_cast<int>(ids.size());
}

// The folder of the first pattern that matches exactly one. If none does, it returns the first pattern, which
// the plan then reports as missing.
fs::path find_storage(const Strings& patterns, const Environment& environment) {
  const std::string user = first_of({variable(environment, "USER"), host::user_name(::geteuid())});
  for (const std::string& pattern : patterns) {
    const auto folders = matching_paths(replace_all(pattern, "$USER", user) + "/");
    if (folders.size() == 1) return absolute_path(folders.front());
  }
  return patterns.empty() ? "" : replace_all(patterns.front(), "$USER", user);
}

// Points the caches of common tools at the user's storage, or they would fill the home folder.
void move_caches(plan::Request& request, const Environment& environment) {
  const fs::path cache = plan::cache_folder(request);
  const Environment folders{{"CONDA_PKGS_DIRS", "conda"}, {"HF_HOME", "huggingface"},
                            {"PIP_CACHE_DIR", "pip"},     {"TORCH_HOME", "torch"},
                            {"UV_CACHE_DIR", "uv"},       {"UV_PYTHON_INSTALL_DIR", "python"},
                            {"XDG_CACHE_HOME", "other"}};
  for (const auto& [name, folder] : folders) {
    if (request.runtime != runtimes::containerless_runtime() || !environment.contains(name)) {
      request.env.emplace(name, cache / folder);
    }
  }
  request.binds.insert(request.binds.begin(), {cache, cache});
}

// The first of the site's runtimes that is installed. Away from the site's cluster that cannot be checked, so
// the first one listed is taken.
std::string detect_runtime(const catalog::Settings& settings, const plan::Request& request,
                           const Environment& environment) {
  Strings names = settings.other_runtimes;
  if (names.empty() || !schedulers::scheduler_named(request.scheduler).is_installed(environment)) {
    return settings.runtime;
  }
  names.insert(names.begin(), settings.runtime);
  const auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return runtimes::is_installed_runtime(name, environment); });
  return found != names.end() ? *found : settings.runtime;
}

void choose_scheduler(plan::Request& request, const catalog::JobOptions& typed,
                      const Environment& environment) {
  if (request.scheduler.empty()) {
    request.scheduler = host::allocation_of(environment)
                            .value_or(host::Allocation{.scheduler = plan::local_scheduler})
                            .scheduler;
  }
  schedulers::scheduler_named(request.scheduler);  // for its complaint
  Strings for_slurm = keys_of(typed.values);
  if (typed.exclusive) for_slurm.emplace_back("exclusive");
  if (!typed.sbatch_args.empty()) for_slurm.emplace_back("sbatch-arg");
  if (!plan::uses_queue(request) && !for_slurm.empty()) {
    fail(Fault::usage, "--" + for_slurm.front() + " is for Slurm, and this run is local",
         "name a cluster with --site, or add --scheduler slurm");
  }
}

catalog::Site load_chosen_site(const std::optional<std::string>& option, const std::string& partition,
                               const std::optional<classes::Course>& course, const catalog::Config& config,
                               const plan::World& world) {
  const std::string name = first_of({option.value_or(""), variable(world.environment, "MOLRUN_SITE"),
                                     course ? course->site : "", config.site});
  if (name.empty() && !option) {
    catalog::Site site = world.catalog.site_of_host(host::host_name());
    if (site.name != "local") return site;
    const std::string wanted = first_of({variable(world.environment, "SLURM_JOB_PARTITION"), partition,
                                         variable(config.settings.slurm.values, "partition")});
    return site_of_cluster(wanted, world).value_or(site);
  }
  catalog::Site site = world.catalog.site(name);
  // Otherwise this user would have a queue of their own.
  if (const fs::path leases = world.catalog.leases_of_host(host::host_name()); !leases.empty()) {
    site.leases = leases;
  }
  return site;
}

}  // namespace

catalog::Site choose_site(const std::optional<std::string>& option,
                          const std::optional<classes::Course>& course, const plan::World& world) {
  return load_chosen_site(option, "", course, read_config(world), world);
}

plan::Request resolve_settings(const SettingOptions& options, const std::optional<classes::Course>& course,
                               const plan::World& world) {
  plan::Request request{.runtime = options.runtime,
                        .scheduler = options.scheduler,
                        .rocm = options.rocm,
                        .cpus = options.cpus,
                        .gpus = options.gpus,
                        .nodes = options.nodes,
                        .all_gpus = options.all_gpus,
                        .allow_busy_gpus = options.allow_busy_gpus,
                        .slurm = options.slurm};
  if (names_host_software(options)) use_host_software(options, request);
  add_binds_and_variables(options, request);
  const Environment& environment = world.environment;
  catalog::Settings variables{.runtime = variable(environment, "MOLRUN_RUNTIME")};
  // sbatch would let it win over the script anyway.
  if (const std::string account = variable(environment, "SBATCH_ACCOUNT"); !account.empty()) {
    at_place("SBATCH_ACCOUNT", [&] { catalog::set_job_option(variables.slurm, "account", account); });
  }
  catalog::Config config = read_config(world);
  const catalog::Site site =
      load_chosen_site(options.site, variable(options.slurm.values, "partition"), course, config, world);
  const std::array layers{variables, course.value_or(classes::Course{}).settings, config.sites[site.name],
                          config.settings, site.settings};
  const bool has_runtime = !request.runtime.empty();
  for (const catalog::Settings& settings : std::span(layers).first(layers.size() - 1)) {
    plan::apply_settings(request, settings);
  }
  plan::apply_site(request, site);
  choose_scheduler(request, options.slurm, environment);
  if (!options.gpu_ids.empty()) use_gpu_ids(options.gpu_ids, request, environment);
  if (!has_runtime) {
    request.runtime =
        detect_runtime(*std::ranges::find_if_not(layers, &std::string::empty, &catalog::Settings::runtime),
                       request, environment);
  }
  for (const catalog::Settings& settings : layers) {
    if (request.storage.folder.empty()) request.storage.folder = find_storage(settings.storage, environment);
  }
  if (!request.storage.folder.empty()) move_caches(request, environment);
  classes::enrol(course, request, options.slurm);
  take_out_secrets(request);
  return request;
}

void recall_secrets(const plan::Request& request, const std::optional<classes::Course>& course,
                    const plan::World& world) {
  if (request.secrets.empty()) return;
  catalog::Config config = read_config(world);
  const catalog::Settings of_site =
      is_present(request.site.file) ? catalog::load_site(request.site.file).settings : catalog::Settings{};
  for (const catalog::Settings& settings : {course.value_or(classes::Course{}).settings,
                                            config.sites[request.site.name], config.settings, of_site}) {
    for (const auto& [name, value] : settings.env) {
      if (is_one_of(name, request.secrets)) ::setenv(name.c_str(), value.c_str(), 0);
    }
  }
}

std::string read_image(const std::string& text, const plan::World& world) {
  if (text.starts_with("docker://")) return text.substr(9);
  const bool is_path = text.starts_with('.') || text.starts_with('/') ||
                       runtimes::find_image_format(fs::path(text).extension()) != nullptr ||
                       (is_present(text) && !world.catalog.entries(catalog::Kind::image).contains(text));
  return is_path ? absolute_path(text).string() : text;
}

}  // namespace molrun::commands
