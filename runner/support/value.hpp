// The typed value of a parameter or a metric.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>

namespace molrun {
inline namespace support {

// The value of a recipe's parameter or of a metric: text, an integer, a real number or a boolean.
using Value = std::variant<std::string, std::int64_t, double, bool>;
// The values of parameters or of metrics, by name.
using Values = std::map<std::string, Value>;

// A number comes out in the fewest digits that read back as the same number.
std::string to_text(const Value& value);

std::optional<double> to_number(const Value& value);

// The named value as text; empty if it is missing.
inline std::string text_in(const Values& values, const std::string& name) {
  return values.contains(name) ? to_text(values.at(name)) : "";
}

// The named value as a number; nothing if it is missing or not a number.
inline std::optional<double> number_in(const Values& values, const std::string& name) {
  return values.contains(name) ? to_number(values.at(name)) : std::nullopt;
}

// An integer where the text is one, or else a floating-point number.
std::optional<Value> parse_numeric(std::string_view text);

// true, yes and on, or false, no and off, in any case.
std::optional<bool> parse_bool(std::string_view text);

}  // namespace support
}  // namespace molrun
