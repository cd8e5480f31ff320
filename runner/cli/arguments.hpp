// A command's options as data, and its arguments once parsed. CLI11 stays behind this header.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace molrun::cli {

// One command-line option that a command accepts.
struct Option {
  std::string name;   // without the dashes
  std::string value;  // what the help calls its value; empty for a flag
  std::string help;
  std::string group = "Options";
  std::string spellings;  // in CLI11's syntax, if there is more to it than --name
};

// The definition of a command's syntax: its options, operands and help text. It drives the parser and --help.
struct Usage {
  std::string synopsis;
  std::string description;
  std::vector<Option> options;  // every command has --json, --verbose and --help as well
  Strings examples;
  std::size_t fewest_operands = 0;
  std::size_t most_operands = SIZE_MAX;
  std::string unknown_option_hint;
  bool passes_on = false;  // what follows -- is for another program, and goes to Arguments::passed_on
};

// A parsed command line. All values are still text.
struct Arguments {
  Strings operands;
  Strings passed_on;                       // what followed --, if Usage::passes_on is set
  std::map<std::string, Strings> options;  // each value given; "true" or "false" for a flag
  Strings command_line;  // as typed, but without molrun's --verbose, which must not change a job's script

  [[nodiscard]] bool has(const std::string& name) const { return options.contains(name); }
  [[nodiscard]] Strings all(const std::string& name) const {
    return has(name) ? options.at(name) : Strings{};
  }
  [[nodiscard]] std::string last(const std::string& name) const {
    return has(name) ? options.at(name).back() : "";
  }
  [[nodiscard]] std::optional<std::string> given(const std::string& name) const {
    return has(name) ? std::optional(last(name)) : std::nullopt;
  }
  [[nodiscard]] bool flag(const std::string& name) const { return last(name) == "true"; }
  [[nodiscard]] std::string operand(std::size_t index, const std::string& fallback) const {
    return index < operands.size() ? operands[index] : fallback;
  }
};

// Thrown for --help or --version, with the text to print.
struct HelpRequest : std::exception {
  explicit HelpRequest(std::string help) : text(std::move(help)) {}
  std::string text;
};

// All that follows "--" is an operand, unless the usage passes it on.
Arguments parse_arguments(const Usage& usage, const Strings& args);

}  // namespace molrun::cli
