// molrun remove
#include "commands/remove.hpp"

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "cli/settings.hpp"
#include "report/terminal.hpp"

namespace molrun::cli {

int remove_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun remove image|dataset NAME",
       .description =
           "Delete your stored copies of an image or a dataset. NAME is a name that molrun list shows.",
       .options = store_options(),
       .examples = {"molrun remove image pytorch@rocm6.3", "molrun remove dataset benchPEP"},
       .fewest_operands = 2,
       .most_operands = 2},
      args);
  const std::string& kind = arguments.operands[0];
  const std::string& name = arguments.operands[1];
  if (!is_one_of(kind, {"image", "dataset"})) {
    fail(Fault::usage, "cannot remove '" + kind + "'", suggest(kind, {"image", "dataset"}));
  }
  const Table removed =
      commands::remove_stored(kind == "image" ? catalog::Kind::image : catalog::Kind::dataset, name,
                              read_setting_options(arguments), world);
  print(arguments.flag("json") ? table_json("removed", removed) : report::render_table(removed));
  return 0;
}

}  // namespace molrun::cli
