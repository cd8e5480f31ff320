// Reading YAML, with errors that name the file and the line.
#pragma once

#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::catalog {

// One node of a YAML document: a scalar, a list or a map. An accessor fails with a usage error if the node is
// of another kind.
class Yaml {
 public:
  // The document must be a map whose `format` is one that this molrun reads.
  static Yaml load(const fs::path& file, int newest_format);

  // For another program's file, which has no `format`.
  static Yaml load_any(const fs::path& file);

  [[nodiscard]] const std::string& key() const { return key_; }      // in the map that holds this node
  [[nodiscard]] const std::string& place() const { return place_; }  // "FILE:LINE"
  [[noreturn]] void reject(const std::string& message, const std::string& hint) const;

  [[nodiscard]] bool is_map() const { return kind_ == Kind::map; }
  [[nodiscard]] bool is_empty() const { return kind_ == Kind::empty; }
  [[nodiscard]] bool is_list() const { return kind_ == Kind::list; }
  void allow_keys(const Strings& known) const;
  [[nodiscard]] const Yaml* find(const std::string& key) const;
  [[nodiscard]] const Yaml& at(const std::string& key) const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] const std::vector<Yaml>& items() const;
  [[nodiscard]] const std::vector<Yaml>& entries() const;

  // For optional keys: an absent one gives an empty result.
  [[nodiscard]] std::string text(const std::string& key) const;
  [[nodiscard]] Strings texts(const std::string& key) const;
  [[nodiscard]] bool flag(const std::string& key) const;
  [[nodiscard]] const std::vector<Yaml>& items(const std::string& key) const;
  [[nodiscard]] const std::vector<Yaml>& entries(const std::string& key) const;

  // The entries under `env`. Fails if a key is not a valid variable name.
  [[nodiscard]] const std::vector<Yaml>& variables() const;

 private:
  friend class YamlConverter;
  // The type of a YAML node.
  enum class Kind { empty, scalar, list, map };

  [[nodiscard]] std::string subject() const;

  Kind kind_ = Kind::empty;
  std::string place_;
  std::string key_;
  std::string text_;
  std::vector<Yaml> children_;
};

}  // namespace molrun::catalog
