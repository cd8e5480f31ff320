// Finds recipes, images, datasets, sites and diagnoses by name. Only what is asked for is read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "catalog/dataset.hpp"
#include "catalog/diagnosis.hpp"
#include "catalog/image.hpp"
#include "catalog/recipe.hpp"
#include "catalog/site.hpp"

namespace molrun::catalog {

// The kinds of entry that the catalog holds.
enum class Kind { recipe, image, site, diagnosis, dataset };

// Looks up recipes, images, datasets, sites and diagnoses by name in a list of folders, and loads their YAML.
// A folder holds recipes/, containers/, datasets/, sites/ and diagnoses/, with NAME.yaml or NAME/recipe.yaml
// (image.yaml, site.yaml) in them. An earlier folder hides the same name in a later one.
class Catalog {
 public:
  explicit Catalog(std::vector<fs::path> folders) : folders_(std::move(folders)) {}

  [[nodiscard]] std::map<std::string, fs::path> entries(Kind kind) const;

  [[nodiscard]] Recipe recipe(const std::string& name_or_file) const;
  [[nodiscard]] Site site(const std::string& name_or_file) const;

  [[nodiscard]] Dataset dataset(const std::string& name) const;

  // All variants of the named image, or the single variant that NAME@VARIANT, a reference or a path means.
  [[nodiscard]] std::vector<Image> variants(const std::string& name_or_reference) const;

  // These read many files, and warn of one that is faulty.
  [[nodiscard]] Site site_of_host(const std::string& host) const;  // "local" if none claims it
  [[nodiscard]] fs::path leases_of_host(
      const std::string& host) const;  // that site's folder, if it names one
  [[nodiscard]] std::vector<Site> sites_with_partitions() const;
  [[nodiscard]] std::vector<Signature> signatures() const;

 private:
  [[nodiscard]] fs::path locate(Kind kind, const std::string& name_or_file) const;

  // The files of earlier folders come first.
  [[nodiscard]] std::vector<fs::path> files(Kind kind) const;

  std::vector<fs::path> folders_;
  mutable std::map<std::string, std::vector<Image>> variants_;  // of the images that have been read
};

// The folder of the class's file, MOLRUN_PATH, the user's own folder, then what came with molrun.
Catalog default_catalog(const Environment& environment);

bool is_yaml_file_name(const fs::path& path);

}  // namespace molrun::catalog
