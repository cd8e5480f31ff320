#include "support/value.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace molrun {
inline namespace support {

std::string to_text(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::optional<double> to_number(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* number = std::get_if<double>(&value)) return *number;
  return std::nullopt;
}

std::optional<Value> parse_numeric(std::string_view text) {
  if (const auto integer = parse_integer(text)) return *integer;
  if (const auto number = parse_number(text)) return *number;
  return std::nullopt;
}

std::optional<bool> parse_bool(std::string_view text) {
  if (is_one_of(lower_case(text), {"true", "yes", "on"})) return true;
  if (is_one_of(lower_case(text), {"false", "no", "off"})) return false;
  return std::nullopt;
}

}  // namespace support
}  // namespace molrun
