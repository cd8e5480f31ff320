// molrun list
#include <algorithm>

#include "catalog/course.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/settings.hpp"
#include "execution/run_index.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"

namespace molrun {
namespace {

std::string summary_of(const Catalog& catalog, Kind kind, const std::string& name) {
  if (kind == Kind::recipe) return catalog.recipe(name).summary;
  if (kind == Kind::image) return catalog.variants(name).front().summary;
  return kind == Kind::dataset ? catalog.dataset(name).summary : catalog.site(name).summary;
}

Table catalog_table(const Catalog& catalog, Kind kind) {
  Table table{.header = {"name", "summary"}};
  for (const std::string& name : keys_of(catalog.entries(kind))) {
    or_warn([&] { table.rows.push_back({name, summary_of(catalog, kind, name)}); });
  }
  return table;
}

// A row for each copy, and one for each entry of the catalog that has none.
Table with_stored_items(const Table& catalog, const std::vector<StoredItem>& items) {
  std::map<std::string, std::string> summaries;
  for (const Strings& row : catalog.rows) summaries[row[0]] = row[1];
  Table table{.header = {"name", "size", "place", "summary"}};
  Strings held;
  for (const StoredItem& item : items) {
    held.push_back(split(item.name, '@').front());
    table.rows.push_back(
        {item.name, format_bytes(item.bytes), item.place, variable(summaries, held.back())});
  }
  for (const auto& [name, summary] : summaries) {
    if (!is_one_of(name, held)) table.rows.push_back({name, "", "", summary});
  }
  std::ranges::sort(table.rows);
  return table;
}

Table runs_table(const Environment& environment, bool for_people) {
  Table table{.header = {"created", "id", "recipe", "status", "result", "folder"}};
  for (const RunFolder& run : RunIndex(environment).all()) {
    or_warn([&] {
      const Record record = observe_briefly(run);
      table.rows.push_back({record.created, record.id, record.recipe.name, to_text(record.status),
                            record.waiting ? record.waiting->text : record.headline, record.folder});
    });
  }
  std::ranges::sort(table.rows);
  for (Strings& row : table.rows) row[0] = for_people ? local_time(row[0]) : row[0];
  return table;
}

}  // namespace

int list_command(const Strings& args, const World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun list [recipes|images|datasets|sites|runs]",
       .description = "List what molrun can run, or your runs with the newest last. The default is recipes.",
       .options = store_options(),
       .examples = {"molrun list", "molrun list images", "molrun list runs --json"},
       .most_operands = 1},
      args);
  const std::map<std::string, Kind> kinds{
      {"recipes", Kind::recipe}, {"images", Kind::image}, {"datasets", Kind::dataset}, {"sites", Kind::site}};
  const std::string what = arguments.operand(0, "recipes");
  if (what != "runs" && !kinds.contains(what)) {
    fail(Fault::usage, "cannot list '" + what + "'",
         suggest(what, {"recipes", "images", "datasets", "sites", "runs"}));
  }
  const bool json = arguments.flag("json");
  Table table =
      what == "runs" ? runs_table(world.environment, !json) : catalog_table(world.catalog, kinds.at(what));
  if (const auto course = joined_course(world.environment);
      course && what == "recipes" && !course->recipes.empty()) {
    std::erase_if(table.rows, [&](const Strings& row) { return !is_one_of(row[0], course->recipes); });
  }
  if (is_one_of(what, {"images", "datasets"})) {
    table = with_stored_items(table, read_stored_items(kinds.at(what), arguments, world));
  }
  for (const auto& [name, kind] : world.workloads) {
    if (what != "datasets" || !kind.list_datasets) continue;
    for (const Strings& row : kind.list_datasets(read_site(arguments, world).datasets)) {
      table.rows.push_back({row.at(0), "", row.at(1), row.at(2)});
    }
  }
  print(json ? table_json(what, table) : table.rows.empty() ? "no " + what + " yet\n" : render_table(table));
  return 0;
}

}  // namespace molrun
