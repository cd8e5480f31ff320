// Removing secrets and people's names from text that is to leave the machine.
#pragma once

#include <utility>
#include <vector>

#include "support/command.hpp"

namespace molrun::doctor {

// Whether a variable only says how molrun, Slurm or the GPUs are set up, so that its value may be shown.
bool is_harmless_variable(const std::string& name);

// Replaces the values of variables with their names, tokens and logins with ***, and user names with USER.
class Scrubber {
 public:
  // From now on it also removes the values of these, unless they are harmless.
  void learn(const Environment& variables);

  [[nodiscard]] std::string scrub(std::string text) const;

 private:
  std::vector<std::pair<std::string, std::string>> replacements_;  // the longest text first
};

}  // namespace molrun::doctor
