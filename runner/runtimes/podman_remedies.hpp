// What to do where Podman's default set-up cannot start a container. No remedy touches the user's
// configuration: each is a few options on molrun's own commands.
#pragma once

#include <string>
#include <vector>

#include "support/command.hpp"

namespace molrun::runtimes {

// A workaround for one known reason why Podman fails: how to recognise the failure, and what to add to
// Podman's command line.
struct Remedy {
  std::string name;
  std::string reason;
  bool foreseen = false;  // the need is evident without starting Podman, so it applies from the start
  Strings symptoms;       // phrases of Podman's error message that call for it
  Strings prefix;         // before "podman"
  Strings global;         // before the subcommand
  Strings build_and_run;  // options of both subcommands
  Strings run_only;       // options of "podman run"
};

// The remedies that are possible on this machine, in the order to try them.
std::vector<Remedy> podman_remedies(const Environment& environment);

bool shows_symptom(const std::string& complaint, const Strings& symptoms);

}  // namespace molrun::runtimes
