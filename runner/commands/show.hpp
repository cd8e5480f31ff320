// molrun show
#pragma once

#include "catalog/catalog.hpp"

namespace molrun::commands {

// Whether a name given without its kind means a recipe, an image, a dataset or a site, tried in that order. A
// path means a recipe, and NAME@VARIANT an image. Fails if the catalog has no such name.
catalog::Kind kind_of_entry(const std::string& name, const catalog::Catalog& catalog);

}  // namespace molrun::commands
