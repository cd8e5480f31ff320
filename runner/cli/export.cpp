// molrun export
#include "commands/export.hpp"

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"

namespace molrun::cli {

int export_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun export [RUN] [--out FILE.zip]",
       .description =
           "Pack a run into one zip file for a colleague or a journal: its inputs, commands and results,\n"
           "its report, a methods paragraph with BibTeX, and how to reproduce it. RUN is last unless given.",
       .options = {{"out", "FILE", "The new zip file; by default it is named after the run's folder"},
                   {"all", "", "Also pack results of over 20 MB each, such as long trajectories"}},
       .examples = {"molrun export last", "molrun export villin --all --out villin-for-review.zip"},
       .most_operands = 1},
      args);
  commands::Export packed = commands::export_run(
      {arguments.operand(0, "last"), arguments.given("out"), arguments.flag("all")}, world);
  if (arguments.flag("json")) {
    print(export_json(packed));
    return 0;
  }
  constexpr std::size_t most_shown = 10;
  std::string text = fmt::format("Packed {} into {} ({})\n", count_of(packed.files, "file"),
                                 printable(packed.file.string()), format_bytes(bytes_in(packed.file)));
  if (std::vector<Strings>& rows = packed.left_out.rows; !rows.empty()) {
    text += rows.size() > most_shown
                ? fmt::format("{} are left out, which its README.txt lists. The first are:\n", rows.size())
                : "Left out:\n";
    rows.resize(std::min(rows.size(), most_shown));
    text += report::render_table(packed.left_out, "  ");
  }
  print(text);
  return 0;
}

}  // namespace molrun::cli
