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
       .description =
           "Compile the GPU code of molrun analyze with this machine's hipcc, for an AMD GPU that molrun\n"
           "has no code for. The result is installed for all users if you can write to molrun's\n"
           "installation, and otherwise only for you.",
       .options = {{"rocm", "VERSION",
                    "The version of ROCm in /opt to use; by default, the one in ROCM_PATH or on PATH"},
                   {"target", "GFX",
                    "A GPU target, such as gfx90a; by default, the Instinct GPUs that hipcc knows"}},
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
