// molrun list
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "execution/run_index.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"

namespace molrun {
namespace {

Table catalog_table(const Catalog& catalog, Kind kind) {
  Table table{.header = {"name", "summary"}};
  for (const std::string& name : keys_of(catalog.entries(kind))) {
    or_warn([&] {
      table.rows.push_back({name, kind == Kind::recipe  ? catalog.recipe(name).summary
                                  : kind == Kind::image ? catalog.variants(name).front().summary
                                                        : catalog.site(name).summary});
    });
  }
  return table;
}

Table runs_table(const Environment& environment, bool for_people) {
  Table table{.header = {"created", "id", "recipe", "status", "result", "folder"}};
  for (const RunFolder& run : RunIndex(environment).all()) {
    or_warn([&] {
      const Record record = run.read();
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
      {.synopsis = "molrun list [recipes|images|sites|runs]",
       .description = "List what molrun can run, or your runs with the newest last. The default is recipes.",
       .examples = {"molrun list", "molrun list runs --json"},
       .most_operands = 1},
      args);
  const std::map<std::string, Kind> kinds{
      {"recipes", Kind::recipe}, {"images", Kind::image}, {"sites", Kind::site}};
  const std::string what = arguments.operand(0, "recipes");
  if (what != "runs" && !kinds.contains(what)) {
    fail(Fault::usage, "cannot list '" + what + "'", suggest(what, {"recipes", "images", "sites", "runs"}));
  }
  const bool json = arguments.flag("json");
  const Table table =
      what == "runs" ? runs_table(world.environment, !json) : catalog_table(world.catalog, kinds.at(what));
  print(json ? table_json(what, table) : table.rows.empty() ? "no " + what + " yet\n" : render_table(table));
  return 0;
}

}  // namespace molrun
