#include "commands/show.hpp"

#include <set>

#include "support/error.hpp"

namespace molrun::commands {

catalog::Kind kind_of_entry(const std::string& name, const catalog::Catalog& catalog) {
  if (catalog::is_yaml_file_name(name) || contains(name, "/")) return catalog::Kind::recipe;
  std::set<std::string> known;
  for (const catalog::Kind kind :
       {catalog::Kind::recipe, catalog::Kind::image, catalog::Kind::dataset, catalog::Kind::site}) {
    const Strings names = keys_of(catalog.entries(kind));
    if (is_one_of(name, names) || (kind == catalog::Kind::image && contains(name, "@"))) return kind;
    known.insert(names.begin(), names.end());
  }
  fail(Fault::usage, "there is no recipe, image, dataset or site '" + name + "'",
       suggest(name, {known.begin(), known.end()}));
}

}  // namespace molrun::commands
