#include "runtimes/podman_state.hpp"

#include <unistd.h>

#include "host/machine.hpp"
#include "host/processes.hpp"
#include "host/scratch.hpp"
#include "support/hash.hpp"
#include "support/json.hpp"
#include "support/places.hpp"

namespace molrun::runtimes {

MOLRUN_JSON(PodmanState, driver, store, own_store_is_faster, needs_scratch, remedies, proven)

namespace {

constexpr int cache_format = 2;

// Hosts may share a home folder.
fs::path cache_file(const Environment& environment) {
  return user_places(environment).cache / ("podman-" + host::host_name() + ".json");
}

// Changes whenever what was found might no longer hold.
std::string circumstances(const Environment& environment) {
  Strings parts{host::boot_id(), std::to_string(::geteuid())};
  std::vector<fs::path> files{"/etc/subuid"};
  for (const char* program : {"podman", "crun", "runc"}) {
    files.push_back(find_program(program, variable(environment, "PATH")).value_or(""));
  }
  for (const char* name : {"HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "STORAGE_DRIVER", "CONTAINER_HOST"}) {
    parts.push_back(variable(environment, name));
  }
  for (const char* name : {"CONTAINERS_CONF", "CONTAINERS_STORAGE_CONF"}) {
    files.emplace_back(variable(environment, name));
  }
  for (const fs::path& folder : {fs::path("/etc"), xdg_folder(environment, "XDG_CONFIG_HOME", ".config")}) {
    for (const char* name : {"containers.conf", "containers.conf.d", "storage.conf"}) {
      files.push_back(folder / "containers" / name);
    }
  }
  for (const fs::path& file : files) {
    std::error_code absent;
    append(parts, {file, std::to_string(fs::last_write_time(file, absent).time_since_epoch().count())});
  }
  return digest_of(parts);
}

// Podman 3.4 allows the runroot 50 characters, since it holds sockets.
Environment for_runroot(const Environment& environment) {
  const bool is_short = host::own_scratch_folder(environment).string().size() <= 37;
  return is_short ? environment : Environment{{host::scratch_variable, "/tmp"}};
}

}  // namespace

PodmanState recall_podman(const Environment& environment) {
  try {
    const Json cache = Json::parse(read_if_readable(cache_file(environment)).value_or(""));
    if (cache.at("format") != cache_format || cache.at("circumstances") != circumstances(environment)) {
      return {};
    }
    return cache.at("podman");
  } catch (const Json::exception&) {
    return {};  // absent or damaged: Podman is asked again
  }
}

void remember_podman(const Environment& environment, const PodmanState& state) {
  write_file(
      cache_file(environment),
      dump({{"format", cache_format}, {"circumstances", circumstances(environment)}, {"podman", state}}));
}

Strings scratch_store_options(const std::string& name, const Environment& environment) {
  const fs::path root = host::own_scratch_folder(environment) / name;
  const fs::path run =
      host::own_scratch_folder(for_runroot(environment)) / sha256(root.string()).substr(0, 8);
  return {"--root=" + root.string(), "--runroot=" + run.string() + ".run",
          "--tmpdir=" + run.string() + ".tmp"};
}

void make_scratch_stores(const Environment& environment) {
  host::make_own_scratch_folder(environment);
  host::make_own_scratch_folder(for_runroot(environment));
}

std::optional<std::string> indexed_image(const fs::path& store, const std::string& driver,
                                         const std::string& reference) {
  if (driver.empty()) return std::nullopt;
  try {
    for (const Json& image :
         Json::parse(read_if_readable(store / (driver + "-images/images.json")).value_or(""))) {
      if (is_one_of(reference, image.value("names", Strings{}))) {
        return "sha256:" + image.at("id").get<std::string>();
      }
    }
  } catch (const Json::exception&) {
    // The index is Podman's own, and only a short cut: where it reads differently, Podman is asked.
  }
  return std::nullopt;
}

}  // namespace molrun::runtimes
