// A recipe's typed parameter.
#pragma once

#include <optional>
#include <string>

#include "support/text.hpp"
#include "support/value.hpp"

namespace molrun::catalog {

class Yaml;  // a node of a YAML document; see yaml.hpp

// The data type of a recipe's parameter.
enum class ParamType { string, integer, number, boolean, file, directory };

using support::to_text;  // or the overload below would hide it
std::string to_text(ParamType type);

// One parameter that a recipe declares. The user sets it with an option, or with an operand if it is
// positional.
struct Param {
  std::string name;
  ParamType type = ParamType::string;
  std::string help;
  std::optional<std::string> default_text;
  bool required = true;
  bool positional = false;
  bool with_folder = false;  // the file is read in place, and its folder is visible too
  bool writable = false;     // a directory that steps may change
  bool is_list = false;      // its option may be repeated, and the values are joined with commas
  std::optional<double> min;
  std::optional<double> max;
  Strings choices;
};

bool is_path(const Param& param);

// "--max-steps" for max_steps.
std::string option_name(const Param& param);

// Fails unless the text is of the parameter's type and within its limits. Does not look at the disk.
Value parse_value(const Param& param, const std::string& text);

Param read_param(const Yaml& node);

}  // namespace molrun::catalog
