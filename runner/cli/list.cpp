// molrun list
#include "commands/list.hpp"

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/settings.hpp"
#include "report/terminal.hpp"

namespace molrun::cli {

int list_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun list [recipes|images|datasets|sites|runs]",
       .description =
           "List the recipes, images, datasets or sites that molrun knows, or your runs with the newest\n"
           "last. The default is recipes.",
       .options = store_options(),
       .examples = {"molrun list", "molrun list images", "molrun list runs --json"},
       .most_operands = 1},
      args);
  const std::map<std::string, catalog::Kind> kinds{{"recipes", catalog::Kind::recipe},
                                                   {"images", catalog::Kind::image},
                                                   {"datasets", catalog::Kind::dataset},
                                                   {"sites", catalog::Kind::site}};
  const std::string what = arguments.operand(0, "recipes");
  if (what != "runs" && !kinds.contains(what)) {
    fail(Fault::usage, "cannot list '" + what + "'",
         suggest(what, {"recipes", "images", "datasets", "sites", "runs"}));
  }
  const bool json = arguments.flag("json");
  const Table table = what == "runs"
                          ? commands::list_runs(world.environment, !json)
                          : commands::list_catalog(kinds.at(what), read_setting_options(arguments), world);
  print(json                 ? table_json(what, table)
        : table.rows.empty() ? "no " + what + " yet\n"
                             : report::render_table(table));
  return 0;
}

}  // namespace molrun::cli
