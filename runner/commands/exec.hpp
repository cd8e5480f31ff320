// molrun exec
#pragma once

#include <variant>

#include "commands/on_node.hpp"
#include "commands/settings.hpp"
#include "execution/foreground.hpp"

namespace molrun::commands {

// The arguments of `molrun exec`, which runs one command or a shell in a container image.
struct ExecCommand {
  SettingOptions settings;
  std::string image;
  Strings argv;  // empty for a shell
  bool network = false;
  int out = -1;          // the descriptor for the command's stdout, if not molrun's own
  Strings command_line;  // as typed after "exec", for molrun to repeat on a compute node
};

// Runs the command in the image and waits for it. On a login node, it first gets an interactive allocation.
std::variant<execution::ForegroundResult, RanOnNode> exec_in_image(const ExecCommand& command,
                                                                   const plan::World& world);

}  // namespace molrun::commands
