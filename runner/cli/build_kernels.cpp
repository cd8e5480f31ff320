// molrun build-kernels
#include "commands/build_kernels.hpp"

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "support/console.hpp"
#include "support/places.hpp"

namespace molrun::cli {

int build_kernels_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun build-kernels [OPTIONS]",
       .description = "Build the kernels of molrun analyze with this machine's hipcc, for a GPU that molrun "
                      "has\nno code for. They serve all "
                      "users if you may write to molrun's installation, or else you.",
       .options = {{"rocm", "VERSION", "The one in /opt to use; by default, that of ROCM_PATH or PATH"},
                   {"target", "GFX", "A GPU to build for; by default, the Instinct GPUs that hipcc knows"}},
       .examples = {"molrun build-kernels",
                    "molrun build-kernels --rocm 7.2 --target gfx942 --target gfx950"},
       .most_operands = 0},
      args);
  const auto [module, targets, hipcc] =
      commands::build_kernels(arguments.given("rocm"), arguments.all("target"), world.environment);
  const Table built{.header = {"module", "targets", "compiler"},
                    .rows = {{module, join(targets, " "), hipcc}}};
  print(arguments.flag("json") ? table_json("built", built) : report::render_table(built));
  say("on a machine with a GPU, this checks and times them: " +
      shell_line({{absolute_path(own_library("molrun-gpu-check")), module}}));
  return 0;
}

}  // namespace molrun::cli
