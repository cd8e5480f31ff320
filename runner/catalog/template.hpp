// Text with {{placeholders}}.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace molrun::catalog {

// A string with {{placeholders}} from a recipe, parsed so that values can be filled in.
class Template {
 public:
  // A callback that returns a placeholder's value, if it has one.
  using Lookup = std::function<std::optional<std::string>(const std::string& name)>;

  // "{{{{" stands for a literal "{{".
  explicit Template(std::string_view text = {});

  [[nodiscard]] Strings placeholders() const;
  [[nodiscard]] bool is_only(const std::string& placeholder) const {
    return pieces_.size() == 1 && placeholders() == Strings{placeholder};
  }

  // What `lookup` returns is inserted as it is, and never read for placeholders again. A placeholder
  // without a value leaves a gap; if it was the whole text, there is no result.
  [[nodiscard]] std::optional<std::string> fill(const Lookup& lookup) const;

 private:
  // A stretch of literal text, or the name of one placeholder.
  struct Piece {
    std::string text;
    bool is_placeholder = false;
  };

  std::vector<Piece> pieces_;
};

}  // namespace molrun::catalog
