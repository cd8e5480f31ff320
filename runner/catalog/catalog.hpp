// Finds recipes, images and sites by name. Only what is asked for is read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "catalog/image.hpp"
#include "catalog/recipe.hpp"
#include "catalog/site.hpp"

namespace molrun {

enum class Kind { recipe, image, site };

// A folder holds recipes/, containers/ and sites/, with NAME.yaml or NAME/recipe.yaml (image.yaml,
// site.yaml) in them. An earlier folder hides the same name in a later one.
class Catalog {
 public:
  explicit Catalog(std::vector<fs::path> folders) : folders_(std::move(folders)) {}

  [[nodiscard]] std::map<std::string, fs::path> entries(Kind kind) const;

  [[nodiscard]] Recipe recipe(const std::string& name_or_file) const;
  [[nodiscard]] Site site(const std::string& name_or_file) const;
  [[nodiscard]] Image image(const std::string& name_or_reference) const;

 private:
  [[nodiscard]] fs::path locate(Kind kind, const std::string& name_or_file) const;

  std::vector<fs::path> folders_;
};

// MOLRUN_PATH, the user's own folder, then what came with molrun.
Catalog default_catalog(const Environment& environment);

bool is_yaml_file_name(const fs::path& path);

}  // namespace molrun
