// Numbers as people read them. Records and CSV files keep all the digits.
#pragma once

#include <fmt/core.h>

#include <cmath>

#include "support/value.hpp"

namespace molrun::report {

// A real number has at most six digits, or as many as it has before the point. Any other value is unchanged.
inline std::string for_display(const Value& value) {
  const double* number = std::get_if<double>(&value);
  if (number == nullptr || to_text(value).size() <= 7) return to_text(value);
  const bool is_large = std::abs(*number) >= 1e5 && std::abs(*number) < 1e12;
  return fmt::format(fmt::runtime(is_large ? "{:.0f}" : "{:.6g}"), *number);
}

}  // namespace molrun::report
