#include "support/pattern.hpp"

#include <re2/re2.h>

#include "support/error.hpp"

namespace molrun {
inline namespace support {

Pattern::Pattern(const std::string& expression, Use use)
    : compiled_(std::make_shared<RE2>(expression, RE2::Quiet)) {
  if (!compiled_->ok()) {
    fail(Fault::usage, "not a regular expression: " + compiled_->error(),
         "patterns use RE2's syntax; in single quotes, YAML leaves backslashes alone");
  }
  if (use == Use::capture && compiled_->NumberOfCapturingGroups() != 1) {
    fail(Fault::usage, "the pattern needs exactly one group, around the value",
         R"x(for example 'Energy: (\S+)'; write other groups as (?:...))x");
  }
}

bool Pattern::matches(std::string_view line) const {
  return RE2::PartialMatch({line.data(), line.size()}, *compiled_);
}

std::optional<std::string> Pattern::find_in(std::string_view line) const {
  std::string value;
  if (!RE2::PartialMatch({line.data(), line.size()}, *compiled_, &value)) return std::nullopt;
  return value;
}

std::string Pattern::replace_in(std::string text, const std::string& replacement) const {
  RE2::GlobalReplace(&text, *compiled_, replacement);
  return text;
}

const std::string& Pattern::expression() const { return compiled_->pattern(); }

}  // namespace support
}  // namespace molrun
