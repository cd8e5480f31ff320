// Regular expressions in RE2's syntax, which match in linear time whatever a log holds.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace molrun {

// A regular expression with one group, which captures the value.
class Pattern {
 public:
  explicit Pattern(const std::string& expression);

  [[nodiscard]] std::optional<std::string> find_in(std::string_view line) const;
  [[nodiscard]] const std::string& expression() const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace molrun
