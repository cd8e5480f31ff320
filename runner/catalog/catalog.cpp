#include "catalog/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/console.hpp"
#include "support/error.hpp"
#include "support/places.hpp"

namespace molrun::catalog {
namespace {

std::string noun(Kind kind) {
  return std::array{"recipe", "image", "site", "diagnosis", "dataset"}.at(static_cast<std::size_t>(kind));
}

std::string subfolder(Kind kind) {
  return std::array{"recipes", "containers", "sites", "diagnoses", "datasets"}.at(
      static_cast<std::size_t>(kind));
}

// Every command looks for its site, and parsing a profile takes far longer than reading it.
bool may_have_key(const fs::path& file, const std::string& key) {
  return contains(lower_case(read_if_readable(file).value_or(key)), key);
}

}  // namespace

bool is_yaml_file_name(const fs::path& path) {
  return is_one_of(lower_case(path.extension().string()), {".yaml", ".yml"});
}

std::map<std::string, fs::path> Catalog::entries(Kind kind) const {
  std::map<std::string, fs::path> found;
  for (const fs::path& folder : folders_) {
    std::error_code absent;
    for (const fs::path& path : fs::directory_iterator(folder / subfolder(kind), absent)) {
      if (path.filename().string().starts_with('.')) continue;
      const fs::path inner = path / (noun(kind) + ".yaml");
      if (is_present(inner)) found.emplace(path.filename(), inner);
      if (is_yaml_file_name(path)) found.emplace(path.stem(), path);
    }
  }
  return found;
}

fs::path Catalog::locate(Kind kind, const std::string& name_or_file) const {
  const auto known = entries(kind);
  if (known.contains(name_or_file)) return known.at(name_or_file);
  fs::path path = name_or_file;
  if (fs::path inner = path / (noun(kind) + ".yaml"); !path.empty() && is_present(inner)) return inner;
  if (contains(name_or_file, "/") || is_yaml_file_name(path)) return path;
  fail(Fault::usage, fmt::format("unknown {} '{}'", noun(kind), name_or_file),
       suggest(name_or_file, keys_of(known)) + " (or give the path of a YAML file)");
}

Recipe Catalog::recipe(const std::string& name_or_file) const {
  return load_recipe(locate(Kind::recipe, name_or_file),
                     [&](const std::string& name, const fs::path& folder) {
                       const bool is_file = contains(name, "/") || is_yaml_file_name(name);
                       return locate(Kind::recipe, is_file ? (folder / name).string() : name);
                     });
}

Site Catalog::site(const std::string& name_or_file) const {
  return load_site(locate(Kind::site, name_or_file));
}

Dataset Catalog::dataset(const std::string& name) const { return load_dataset(locate(Kind::dataset, name)); }

std::vector<Image> Catalog::variants(const std::string& name_or_reference) const {
  if (name_or_reference.starts_with('/')) return {image_at(name_or_reference)};
  if (is_reference(name_or_reference)) return {{.name = name_or_reference, .reference = name_or_reference}};
  const std::string name = split(name_or_reference, '@').front();
  const auto known = entries(Kind::image);
  if (!known.contains(name)) {
    fail(Fault::usage, "unknown image '" + name + "'",
         suggest(name, keys_of(known)) + " (or give a reference with its tag, as NAME:TAG)");
  }
  if (!variants_.contains(name)) variants_[name] = load_variants(known.at(name));
  const std::vector<Image>& all = variants_.at(name);
  if (name == name_or_reference) return all;
  Strings names;
  for (const Image& image : all) {
    names.push_back(image.variant.empty() ? name : join({name, image.variant}, "@"));
    if (names.back() == name_or_reference) return {image};
  }
  fail(Fault::usage, "unknown variant '" + name_or_reference + "'", "choose from: " + join(names, ", "));
}

std::vector<fs::path> Catalog::files(Kind kind) const {
  std::vector<fs::path> files;
  Strings seen;
  for (const fs::path& folder : folders_) {
    for (const auto& [name, file] : Catalog({folder}).entries(kind)) {
      if (!is_one_of(name, seen)) files.push_back(file);
      seen.push_back(name);
    }
  }
  return files;
}

Site Catalog::site_of_host(const std::string& host) const {
  for (const fs::path& file : files(Kind::site)) {
    if (!may_have_key(file, "host")) continue;
    Site site;
    or_warn([&] { site = load_site(file); });
    if (has_host(site, host)) return site;
  }
  return site("local");
}

fs::path Catalog::leases_of_host(const std::string& host) const {
  const auto sets_leases = [](const fs::path& file) { return may_have_key(file, "leases"); };
  return std::ranges::any_of(files(Kind::site), sets_leases) ? site_of_host(host).leases : "";
}

std::vector<Site> Catalog::sites_with_partitions() const {
  std::vector<Site> sites;
  for (const fs::path& file : files(Kind::site)) {
    if (!may_have_key(file, "partitions")) continue;
    or_warn([&] { sites.push_back(load_site(file)); });
  }
  std::erase_if(sites, [](const Site& site) { return site.partitions.empty(); });
  return sites;
}

std::vector<Signature> Catalog::signatures() const {
  std::vector<Signature> all;
  for (const fs::path& file : files(Kind::diagnosis)) {
    or_warn([&] { std::ranges::copy(load_signatures(file), std::back_inserter(all)); });
  }
  return all;
}

Catalog default_catalog(const Environment& environment) {
  std::vector<fs::path> folders;
  if (const std::string course = variable(environment, "MOLRUN_CLASS"); !course.empty()) {
    folders.push_back(absolute_path(course).parent_path());
  }
  for (const std::string& folder : split(variable(environment, "MOLRUN_PATH"), ':')) {
    if (!folder.empty()) folders.push_back(absolute_path(folder));
  }
  folders.push_back(user_places(environment).config);
  folders.push_back(installed_folder());
  return Catalog(folders);
}

}  // namespace molrun::catalog
