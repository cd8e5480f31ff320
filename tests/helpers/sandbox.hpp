// Driving the real molrun as a user does, in a folder of its own.
#pragma once

#include "helpers/scratch.hpp"
#include "support/process.hpp"

namespace molrun {

// A temporary folder with its own environment variables, in which a test runs the real molrun in isolation.
class Sandbox : public Scratch {
 public:
  // Runs, leases, Docker's socket, Slurm and what is known of Podman are private to the sandbox. Images are
  // not: where molrun keeps a store of its own, all sandboxes share one.
  Sandbox();

  // The command for any program, in the sandbox and with its variables.
  [[nodiscard]] Command command(const Strings& argv) const;

  // molrun, to its end or in the background. The latter writes to background.log.
  [[nodiscard]] Output molrun(const Strings& args) const { return capture(molrun_command(args)); }
  [[nodiscard]] Process start(const Strings& args) const;

  // Writes r.yaml, a recipe with this body that runs in the image debian.
  void recipe(const std::string& body);

  [[nodiscard]] std::string read(const fs::path& name) const {
    return read_if_readable(path() / name).value_or("");
  }

  Environment env;
  Strings gateway;   // what leads to the machine that commands run on, if not this one
  Strings launcher;  // what starts molrun; its last word is the program

 private:
  [[nodiscard]] Command molrun_command(const Strings& args) const;
};

// Polls for up to ten minutes, since a first step may have to wait for its image.
bool eventually(const std::function<bool()>& condition);

}  // namespace molrun
