#include "cli/settings.hpp"

#include <fmt/core.h>

#include "catalog/names.hpp"
#include "support/places.hpp"

namespace molrun {
namespace {

Config read_config(const World& world) { return load_config(config_file(world.environment)); }

std::string first_of(const Strings& choices) {
  const auto found = std::ranges::find_if(choices, [](const std::string& choice) { return !choice.empty(); });
  return found != choices.end() ? *found : "";
}

std::optional<int> read_count(const Arguments& arguments, const std::string& name, int fewest, int most) {
  if (!arguments.has(name)) return std::nullopt;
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
    const auto [name, value] = split_assignment("env", text);
    if (!is_variable_name(name)) {
      fail(Fault::usage, "--env: '" + name + "' cannot name a variable",
           "use letters, digits and underscores");
    }
    request.env[name] = value;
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

}  // namespace

Option site_option() {
  return {"site", "NAME|FILE", "The site's profile; found by the host's name unless given"};
}

Site read_site(const Arguments& arguments, const World& world) {
  const std::string name =
      first_of({arguments.last("site"), variable(world.environment, "MOLRUN_SITE"), read_config(world).site});
  Site of_host = world.catalog.site_of_host(host_name());
  if (name.empty() && !arguments.has("site")) return of_host;
  Site site = world.catalog.site(name);
  if (!of_host.leases.empty()) site.leases = of_host.leases;  // or this user would have a queue of their own
  return site;
}

std::vector<Option> setting_options() {
  return {{"gpus", "N", "Lease this many GPUs, waiting until they are free"},
          {"cpus", "N", "Lease this many CPUs, and keep to them"},
          {"allow-busy-gpus", "", "Take a GPU even if someone uses it outside molrun"},
          site_option(),
          {"runtime", "NAME", "podman, docker, or host for no container"},
          {"rocm", "VERSION", "The ROCm of the image; on the host, the one in /opt to use"},
          {"venv", "DIR", "Run on the host, in this Python or conda environment"},
          {"bind", "SRC[:DST[:ro]]", "Make a path visible in the container; may be repeated"},
          {"env", "NAME=VALUE", "Set a variable; may be repeated"}};
}

Request read_settings(const Arguments& arguments, const World& world) {
  Request request{.runtime = arguments.last("runtime"),
                  .cpus = read_count(arguments, "cpus", 1, 100'000),
                  .gpus = read_count(arguments, "gpus", 0, most_gpus),
                  .allow_busy_gpus = arguments.flag("allow-busy-gpus"),
                  .rocm = arguments.last("rocm")};
  if (arguments.has("rocm")) at_place("--rocm", [&] { require_version(request.rocm); });
  if (arguments.has("venv")) read_venv(arguments.last("venv"), request);
  read_binds_and_variables(arguments, request);
  apply_settings(request, {.runtime = variable(world.environment, "MOLRUN_RUNTIME")});
  apply_settings(request, read_config(world).settings);
  apply_site(request, read_site(arguments, world));
  return request;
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
