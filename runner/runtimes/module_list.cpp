#include "runtimes/module_list.hpp"

#include "support/pattern.hpp"

namespace molrun::runtimes {

Strings parse_module_list(std::string_view text, const std::string& word) {
  // A name may be followed by a mark such as (default). Lines for folders end in a colon or a slash.
  const Pattern entry(R"(^(\w[\w.+/-]*[\w+])(?:[ (<].*)?$)");
  Strings names;
  for (const std::string& line : split(text, '\n')) {
    const auto name = entry.find_in(trim(line));
    if (name && contains(lower_case(*name), word) && !is_one_of(*name, names)) names.push_back(*name);
  }
  return names;
}

}  // namespace molrun::runtimes
