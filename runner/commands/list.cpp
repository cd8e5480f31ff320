#include "commands/list.hpp"

#include <algorithm>

#include "classes/enrolment.hpp"
#include "execution/run_index.hpp"
#include "plan/execution_environment.hpp"
#include "schedulers/run_control.hpp"
#include "support/console.hpp"

namespace molrun::commands {
namespace {

std::string summary_of(const catalog::Catalog& catalog, catalog::Kind kind, const std::string& name) {
  if (kind == catalog::Kind::recipe) return catalog.recipe(name).summary;
  if (kind == catalog::Kind::image) return catalog.variants(name).front().summary;
  return kind == catalog::Kind::dataset ? catalog.dataset(name).summary : catalog.site(name).summary;
}

Table catalog_table(const catalog::Catalog& catalog, catalog::Kind kind) {
  Table table{.header = {"name", "summary"}};
  for (const std::string& name : keys_of(catalog.entries(kind))) {
    or_warn([&] { table.rows.push_back({name, summary_of(catalog, kind, name)}); });
  }
  return table;
}

// A row for each copy, and one for each entry of the catalog that has none.
Table with_stored_items(const Table& catalog, const std::vector<store::StoredItem>& items) {
  std::map<std::string, std::string> summaries;
  for (const Strings& row : catalog.rows) summaries[row[0]] = row[1];
  Table table{.header = {"name", "size", "place", "summary"}};
  Strings held;
  for (const store::StoredItem& item : items) {
    held.push_back(split(item.name, '@').front());
    table.rows.push_back({item.name, format_bytes(item.bytes), item.place, variable(summaries, held.back())});
  }
  for (const auto& [name, summary] : summaries) {
    if (!is_one_of(name, held)) table.rows.push_back({name, "", "", summary});
  }
  std::ranges::sort(table.rows);
  return table;
}

}  // namespace

Table list_catalog(catalog::Kind kind, const SettingOptions& options, const plan::World& world) {
  Table table = catalog_table(world.catalog, kind);
  const auto course = classes::joined_course(world.environment);
  if (kind == catalog::Kind::recipe) {
    std::erase_if(table.rows,
                  [&](const Strings& row) { return !classes::class_uses_recipe(course, row[0]); });
  }
  if (kind != catalog::Kind::image && kind != catalog::Kind::dataset) return table;
  const plan::Request settings = resolve_settings(options, course, world);
  table = with_stored_items(table, list_stored(kind, settings, world));
  for (const auto& [name, workload] : world.workloads) {
    if (kind != catalog::Kind::dataset || !workload.list_datasets) continue;
    for (const Strings& row : workload.list_datasets(settings.site.datasets)) {
      table.rows.push_back({row.at(0), "", row.at(1), row.at(2)});
    }
  }
  return table;
}

Table list_runs(const Environment& environment, bool in_local_time) {
  Table table{.header = {"created", "id", "recipe", "status", "result", "folder"}};
  for (const execution::RunFolder& run : execution::RunIndex(environment).all()) {
    or_warn([&] {
      const execution::Record record = schedulers::observe_briefly(run);
      table.rows.push_back({record.created, record.id, record.recipe.name, to_text(record.status),
                            record.waiting ? record.waiting->text : record.headline, record.folder});
    });
  }
  std::ranges::sort(table.rows);
  for (Strings& row : table.rows) row[0] = in_local_time ? local_time(row[0]) : row[0];
  return table;
}

std::vector<store::StoredItem> list_stored(catalog::Kind kind, const plan::Request& settings,
                                           const plan::World& world) {
  const store::StorePaths stores = plan::stores_of(settings, world.environment);
  return kind == catalog::Kind::image
             ? store::stored_images(world.catalog, stores, settings.runtime, world.environment)
             : store::stored_datasets(world.catalog, settings.site.datasets, stores);
}

}  // namespace molrun::commands
