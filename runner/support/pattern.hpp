// Regular expressions in RE2's syntax, which match in linear time whatever a log holds.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;  // the RE2 library's compiled expression
}

namespace molrun {
inline namespace support {

// A compiled regular expression.
class Pattern {
 public:
  // Whether the pattern extracts a value with find_in, or only tests text with matches.
  enum class Use { capture, match };

  // To capture a value, the expression needs exactly one group.
  explicit Pattern(const std::string& expression, Use use = Use::capture);

  [[nodiscard]] bool matches(std::string_view line) const;
  [[nodiscard]] std::optional<std::string> find_in(std::string_view line) const;
  // Replaces every match. In `replacement`, \1 stands for the first group.
  [[nodiscard]] std::string replace_in(std::string text, const std::string& replacement) const;
  [[nodiscard]] const std::string& expression() const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace support
}  // namespace molrun
