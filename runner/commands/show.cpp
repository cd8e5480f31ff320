#include "commands/show.hpp"

#include <set>

#include "support/error.hpp"

namespace molrun {

Kind kind_of_entry(const std::string& name, const Catalog& catalog) {
  if (is_yaml_file_name(name) || contains(name, "/")) return Kind::recipe;
  std::set<std::string> known;
  for (const Kind kind : {Kind::recipe, Kind::image, Kind::dataset, Kind::site}) {
    const Strings names = keys_of(catalog.entries(kind));
    if (is_one_of(name, names) || (kind == Kind::image && contains(name, "@"))) return kind;
    known.insert(names.begin(), names.end());
  }
  fail(Fault::usage, "there is no recipe, image, dataset or site '" + name + "'",
       suggest(name, {known.begin(), known.end()}));
}

}  // namespace molrun
