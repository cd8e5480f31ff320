// Known failures, recognised by what they leave in a log. docs/reference/catalog.md describes their YAML.
#pragma once

#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/pattern.hpp"

namespace molrun::catalog {

inline constexpr int diagnoses_format = 1;

// The signature of a known failure: the pattern that finds it in a log, and the cause and fix to show the
// user.
struct Signature {
  std::string name;
  Pattern pattern;
  std::string cause;
  std::string fix;
  std::string example;    // a log line that the pattern matches
  bool is_vague = false;  // used only if no other signature matches
};

std::vector<Signature> load_signatures(const fs::path& file);

// Adds the cause and the fix, if a signature matches a line of the log. The last matching line is used, since
// the program survived the earlier ones. If several signatures match that line, the first wins.
Problem diagnose(Problem problem, std::string_view log, const std::vector<Signature>& signatures);

}  // namespace molrun::catalog
