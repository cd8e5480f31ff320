#include "catalog/site.hpp"

#include <fnmatch.h>

#include "catalog/names.hpp"
#include "catalog/yaml.hpp"

namespace molrun::catalog {

namespace {

fs::path read_absolute(const Yaml& node) {
  if (!node.text().starts_with('/')) {
    node.reject("'" + node.text() + "' is a relative path", "start it with /");
  }
  return node.text();
}

fs::path read_absolute(const Yaml& map, const std::string& key) {
  const Yaml* node = map.find(key);
  return node != nullptr ? read_absolute(*node) : "";
}

// One value, or a list of them.
std::vector<Yaml> one_or_more(const Yaml& map, const std::string& key) {
  const Yaml* node = map.find(key);
  return node == nullptr ? std::vector<Yaml>{} : node->is_list() ? node->items() : std::vector{*node};
}

PythonPackages read_packages(const Yaml* node) {
  if (node == nullptr) return {};
  node->allow_keys({"python", "index", "packages"});
  if (node->at("packages").items().empty()) node->reject("'packages' is empty", "name one, such as torch");
  return {node->text("python"), node->text("index"), node->texts("packages")};
}

HostSetup read_setup(const Yaml& node) {
  node.allow_keys({"modules", "source", "conda", "venv", "uv", "rocm"});
  if (node.find("venv") != nullptr && node.find("uv") != nullptr) {
    node.reject("'uv' makes a venv of its own", "give one of 'venv' and 'uv'");
  }
  return {.modules = node.texts("modules"),
          .source = read_absolute(node, "source"),
          .conda = node.text("conda"),
          .venv = read_absolute(node, "venv"),
          .uv = read_packages(node.find("uv")),
          .rocm = read_version(node, "rocm")};
}

}  // namespace

Settings read_settings(const Yaml& root, Strings keys) {
  append(keys, {"runtime", "scheduler", "slurm", "storage", "store", "trusted", "shared", "binds", "env",
                "images", "environments"});
  root.allow_keys(keys);
  Settings settings{.scheduler = root.text("scheduler"),
                    .store = read_absolute(root, "store"),
                    .trusted = root.texts("trusted")};
  for (const Yaml& node : one_or_more(root, "runtime")) {
    (settings.runtime.empty() ? settings.runtime : settings.other_runtimes.emplace_back()) = node.text();
  }
  if (const Yaml* slurm = root.find("slurm")) settings.slurm = read_job_options(*slurm);
  for (const Yaml& node : one_or_more(root, "storage")) settings.storage.push_back(read_absolute(node));
  for (const Yaml& node : root.items("shared")) settings.shared.push_back(read_absolute(node));
  for (const Yaml& node : root.items("binds")) {
    const std::string bind = read_absolute(node);
    settings.binds.push_back(at_place(node.place(), [&] { return parse_mount(bind); }));
  }
  for (const Yaml& node : root.variables()) settings.env[node.key()] = node.text();
  for (const Yaml& node : root.entries("images")) {
    settings.images[require_name(node, node.key())] = node.text();
  }
  for (const Yaml& node : root.entries("environments")) {
    settings.environments[require_name(node, node.key())] = read_setup(node);
  }
  return settings;
}

Mount parse_mount(const std::string& text) {
  Strings fields;
  for (const std::string& part : split(text, ':')) {
    if (fields.empty() || !fields.back().ends_with('\\')) {
      fields.push_back(part);
    } else {
      fields.back().back() = ':';
      fields.back() += part;
    }
  }
  const bool read_only = fields.size() > 1 && fields.back() == "ro";
  if (read_only || (fields.size() > 1 && fields.back() == "rw")) fields.pop_back();
  if (fields[0].empty() || fields.size() > 2 || (fields.size() == 2 && !fields[1].starts_with('/'))) {
    fail(Fault::usage, "'" + text + "' is not SRC[:DST[:ro]]",
         R"(DST must start with /; write a colon that is part of a path as \:)");
  }
  const fs::path source = absolute_path(fields[0]);
  // Without a closing slash, so that equal places compare equal.
  const fs::path target =
      fields.size() == 2 ? (fs::path(fields[1]) / "").lexically_normal().parent_path() : source;
  return {.source = source, .target = target, .read_only = read_only};
}

bool is_system_folder(const fs::path& folder) {
  return is_one_of(folder.string(), {"/", "/bin", "/etc", "/lib", "/opt", "/usr", "/usr/bin", "/usr/lib"});
}

Site load_site(const fs::path& file) {
  const Yaml root = Yaml::load(file, site_format);
  const Settings settings = read_settings(root, {"format", "name", "summary", "hosts", "partitions", "gpu",
                                                 "rocm", "leases", "datasets", "image_scripts", "cluster"});
  Site site{.source = absolute_path(file),
            .name = read_name(root),
            .summary = root.text("summary"),
            .hosts = root.texts("hosts"),
            .partitions = root.texts("partitions"),
            .gpu = root.text("gpu"),
            .rocm = read_version(root, "rocm"),
            .leases = read_absolute(root, "leases"),
            .settings = settings};
  if (const Yaml& runtime = root.at("runtime"); settings.runtime.empty()) {
    runtime.reject("'runtime' is empty", "name one, such as podman");
  }
  if (const Yaml* cluster = root.find("cluster")) site.cluster = read_cluster(*cluster);
  for (const Yaml& node : root.entries("datasets")) {
    site.datasets[require_name(node, node.key())] = read_absolute(node);
  }
  for (const Yaml& node : root.entries("image_scripts")) {
    site.image_scripts[require_name(node, node.key())] = read_absolute(node);
  }
  return site;
}

bool has_host(const Site& site, const std::string& host) {
  return std::ranges::any_of(site.hosts, [&](const std::string& pattern) {
    const std::string name = contains(pattern, ".") ? host : split(host, '.').front();
    return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  });
}

bool matches_partition(const Strings& patterns, const std::string& partition) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), partition.c_str(), 0) == 0;
  });
}

Config load_config(const fs::path& file) {
  if (!is_present(file)) return {};
  const Yaml root = Yaml::load(file, config_format);
  Config config{.site = root.text("site"), .settings = read_settings(root, {"format", "site", "sites"})};
  for (const Yaml& node : root.entries("sites")) config.sites[node.key()] = read_settings(node, {});
  return config;
}

}  // namespace molrun::catalog
