// What to do where Podman's default set-up cannot start a container. No remedy touches the user's
// configuration: each is a few options on molrun's own commands.
#pragma once

#include <string>
#include <vector>

#include "support/command.hpp"

namespace molrun {

struct Remedy {
  std::string name;
  std::string reason;
  bool foreseen = false;  // the machine shows that it will be needed, so even a first plan is right
  Strings symptoms;       // words in Podman's complaint that call for it
  Strings prefix;         // before "podman"
  Strings global;         // before the subcommand
  Strings build_and_run;
  Strings run_only;
};

// Those that are possible on this machine, in the order to try them.
std::vector<Remedy> podman_remedies(const Environment& environment);

bool shows_symptom(const std::string& complaint, const Strings& symptoms);

}  // namespace molrun
