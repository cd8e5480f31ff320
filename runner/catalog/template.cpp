#include "catalog/template.hpp"

#include "support/error.hpp"

namespace molrun::catalog {

Template::Template(std::string_view text) {
  const auto add_literal = [&](std::string_view literal) {
    if (!literal.empty()) pieces_.push_back({.text = std::string(literal)});
  };
  for (std::size_t open = text.find("{{"); open != std::string_view::npos; open = text.find("{{")) {
    add_literal(text.substr(0, open));
    text.remove_prefix(open);
    if (text.starts_with("{{{{")) {
      add_literal("{{");
      text.remove_prefix(4);
    } else if (text.starts_with("{{{")) {
      add_literal("{");
      text.remove_prefix(1);
    } else {
      const std::size_t close = text.find("}}");
      if (close == std::string_view::npos) {
        fail(Fault::usage, "'{{' is never closed",
             "end the placeholder with }}, or write {{{{ for two braces");
      }
      pieces_.push_back({.text = std::string(trim(text.substr(2, close - 2))), .is_placeholder = true});
      text.remove_prefix(close + 2);
    }
  }
  add_literal(text);
}

Strings Template::placeholders() const {
  Strings names;
  for (const Piece& piece : pieces_) {
    if (piece.is_placeholder) names.push_back(piece.text);
  }
  return names;
}

std::optional<std::string> Template::fill(const Lookup& lookup) const {
  if (pieces_.size() == 1 && pieces_[0].is_placeholder) return lookup(pieces_[0].text);
  std::string text;
  for (const Piece& piece : pieces_) {
    text += piece.is_placeholder ? lookup(piece.text).value_or("") : piece.text;
  }
  return text;
}

}  // namespace molrun::catalog
