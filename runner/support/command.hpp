// A command is an argument vector. This is the only place where one becomes shell text.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "support/text.hpp"

namespace molrun {
inline namespace support {

// Environment variables, by name.
using Environment = std::map<std::string, std::string>;

// A program to run, with its arguments and its extra environment variables.
struct Command {
  Strings argv;
  Environment env;  // added to the environment that molrun was given
};

// Quotes a word so that a POSIX shell reads it back unchanged.
std::string shell_quote(std::string_view word);

// The command as one line for a POSIX shell.
std::string shell_line(const Command& command);

// The variable's value; empty if it is not set.
std::string variable(const Environment& environment, const std::string& name);

// Whether the program is on the environment's PATH.
bool has_program(const Environment& environment, const std::string& name);

bool is_variable_name(std::string_view name);

}  // namespace support
}  // namespace molrun
