// Known failures, recognised by what they leave in a log. docs/troubleshooting.md describes their YAML.
#pragma once

#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/pattern.hpp"

namespace molrun {

inline constexpr int diagnoses_format = 1;

struct Signature {
  std::string name;
  Pattern pattern;
  std::string cause;
  std::string fix;
  std::string example;    // a line that it matches
  bool is_vague = false;  // it counts only if no other does
};

std::vector<Signature> load_signatures(const fs::path& file);

// Adds cause and fix, if a signature matches a line of the log. The last such line counts, since a
// program survives what it says earlier; on one line, the first signature does.
Problem diagnose(Problem problem, std::string_view log, const std::vector<Signature>& signatures);

}  // namespace molrun
