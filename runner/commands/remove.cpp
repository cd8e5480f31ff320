#include "commands/remove.hpp"

#include "commands/list.hpp"

namespace molrun::commands {

Table remove_stored(catalog::Kind kind, const std::string& name, const SettingOptions& options,
                    const plan::World& world) {
  const std::vector<store::StoredItem> items = list_stored(kind, resolve_settings(options, world), world);
  Table removed{.header = {"removed", "size", "place"}};
  std::string others;
  for (const store::StoredItem& item : items) {
    if (item.name != name) continue;
    if (item.remove) {
      item.remove();
      removed.rows.push_back({name, format_bytes(item.bytes), item.place});
    } else {
      others = item.place;
    }
  }
  if (removed.rows.empty() && !others.empty()) {
    fail(Fault::usage, others + " is not a copy of yours", "ask its owner to remove it");
  }
  if (removed.rows.empty()) {
    const std::string noun = kind == catalog::Kind::image ? "image" : "dataset";
    fail(Fault::usage, "no " + noun + " '" + name + "' is stored here", suggest(name, names_of(items)));
  }
  return removed;
}

}  // namespace molrun::commands
