#include "catalog/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <set>

#include "support/error.hpp"
#include "support/value.hpp"

namespace molrun {
namespace {

constexpr std::uintmax_t largest_file = std::uintmax_t{1} << 20U;
constexpr int most_nodes = 100'000;  // aliases can multiply a small file
constexpr int deepest_nesting = 32;

constexpr const char* quote_placeholder = R"(put quotes around a placeholder: "{{name}}")";

const std::vector<Yaml>& nothing() {
  static const std::vector<Yaml> none;
  return none;
}

std::string syntax_hint(const std::string& content, int line_index) {
  const Strings lines = split(content, '\n');
  const std::string& line = lines[std::min(static_cast<std::size_t>(line_index), lines.size() - 1)];
  if (contains(line, "\t")) return "indent with spaces; YAML allows no tabs there";
  if (contains(line, "\\")) return "put text with backslashes in single quotes";
  if (contains(line, "{{")) return quote_placeholder;
  return "check the indentation, brackets and quotes on this line and the one before";
}

// Text that is pasted from a web page or a chat brings along what looks right and is not YAML.
void reject_pasted_forms(const std::string& content, const fs::path& file) {
  const std::string no_break_space = "\u00a0";
  int number = 0;
  for (const std::string& line : split(content, '\n')) {
    const std::string place = fmt::format("{}:{}: ", file.string(), ++number);
    const std::string_view start =
        std::string_view(line).substr(std::min(line.find_first_not_of(" -"), line.size()));
    const std::size_t colon = start.find(':');
    const std::string_view value = colon == std::string_view::npos ? "" : start.substr(colon + 1);
    if (start.starts_with(no_break_space) || value.starts_with(no_break_space)) {
      fail(Fault::usage, place + "a no-break space stands where YAML needs a plain one",
           "retype the spaces of this line");
    }
    if (line.starts_with("```")) {
      fail(Fault::usage, place + "this is Markdown's code fence", "delete the ``` lines");
    }
  }
}

std::vector<YAML::Node> parse_documents(const fs::path& file) {
  require_file(file);
  if (fs::file_size(file) > largest_file) {
    fail(Fault::usage, file.string() + ": is over 1 MiB", "check that this is the YAML file you meant");
  }
  std::string content = read_file(file);
  if (!contains(content, "\n")) {
    content = replace_all(content, "\r", "\n");  // yaml-cpp ends no line at a lone CR
  }
  reject_pasted_forms(content, file);
  try {
    return YAML::LoadAll(content);
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::BAD_FILE) {  // its word for this
      fail(Fault::usage, file.string() + ": the file is too deeply nested", "close each bracket");
    }
    fail(Fault::usage,
         fmt::format("{}:{}: not valid YAML: {}", file.string(), error.mark.line + 1, error.msg),
         syntax_hint(content, error.mark.line));
  }
}

}  // namespace

class YamlConverter {
 public:
  explicit YamlConverter(const fs::path& file) : file_(file.string()) {}

  // `anchor` gives the line: for a value in a map, that of its key.
  Yaml convert(const YAML::Node& node, const YAML::Node& anchor, int depth = 0) {
    Yaml yaml;
    yaml.place_ = fmt::format("{}:{}", file_, std::max(anchor.Mark().line, 0) + 1);
    if (++nodes_ > most_nodes || depth > deepest_nesting) {
      yaml.reject("the file is too large or too deeply nested", "look for an alias that refers to itself");
    }
    if (node.IsScalar()) {
      yaml.kind_ = Yaml::Kind::scalar;
      yaml.text_ = node.Scalar();
      if (!is_utf8(yaml.text_) || yaml.text_.find('\0') != std::string::npos) {
        yaml.reject("this is not UTF-8 text", "save the file with the encoding UTF-8");
      }
    } else if (node.IsSequence()) {
      yaml.kind_ = Yaml::Kind::list;
      for (const auto& item : node) yaml.children_.push_back(convert(item, item, depth + 1));
    } else if (node.IsMap()) {
      yaml.kind_ = Yaml::Kind::map;
      std::set<std::string> keys;
      for (const auto& pair : node) {
        const Yaml& entry = add_entry(yaml, pair.first, pair.second, depth + 1);
        if (!keys.insert(entry.key_).second)
          entry.reject(entry.subject() + " is given twice", "remove one of them");
      }
    }
    return yaml;
  }

 private:
  const Yaml& add_entry(Yaml& map, const YAML::Node& key, const YAML::Node& value, int depth) {
    if (key.IsMap()) map.reject("YAML reads {{ as the start of a map", quote_placeholder);
    Yaml entry = convert(value, key, depth);
    entry.key_ = convert(key, key, depth).text();
    return map.children_.emplace_back(std::move(entry));
  }

  std::string file_;
  int nodes_ = 0;
};

Yaml Yaml::load(const fs::path& file, int newest_format) {
  const std::vector<YAML::Node> documents = parse_documents(file);
  YamlConverter converter(file);
  const YAML::Node first = documents.empty() ? YAML::Node() : documents[0];
  Yaml root = converter.convert(first, first);
  for (std::size_t i = 1; i < documents.size(); ++i) {
    if (documents[i].IsNull()) continue;
    converter.convert(documents[i], documents[i])
        .reject("a second document starts here", "remove the --- line");
  }
  const Yaml* format = root.is_map() ? root.find("format") : nullptr;
  if (format == nullptr) {
    root.reject("'format' is missing",
                fmt::format("start the file with the line: format: {}", newest_format));
  }
  const auto version = parse_integer(format->text());
  if (!version || *version < 1 || *version > newest_format) {
    format->reject(fmt::format("format '{}' is not one that this molrun reads", format->text()),
                   fmt::format("use format {}, or a newer molrun", newest_format));
  }
  return root;
}

void Yaml::reject(const std::string& message, const std::string& hint) const {
  fail(Fault::usage, place_ + ": " + message, hint);
}

std::string Yaml::subject() const { return key_.empty() ? "this item" : "'" + key_ + "'"; }

void Yaml::allow_keys(const Strings& known) const {
  for (const Yaml& entry : entries()) {
    if (!is_one_of(entry.key_, known)) {
      entry.reject("unknown key " + entry.subject(), suggest(entry.key_, known));
    }
  }
}

const Yaml* Yaml::find(const std::string& key) const {
  for (const Yaml& entry : entries()) {
    if (entry.key_ == key) return &entry;
  }
  return nullptr;
}

const Yaml& Yaml::at(const std::string& key) const {
  const Yaml* entry = find(key);
  if (entry == nullptr) reject(fmt::format("'{}' is missing", key), fmt::format("add {}: ...", key));
  return *entry;
}

const std::string& Yaml::text() const {
  if (kind_ == Kind::empty) {
    reject(subject() + " has no value", "give one; quote it if it is empty, null or ~, or starts with #");
  }
  if (kind_ != Kind::scalar) {
    reject(subject() + " must be a single value", "quote text that holds ': ' or starts with [ or {");
  }
  return text_;
}

double Yaml::number() const {
  const auto value = parse_number(text());
  if (!value) reject(fmt::format("{} must be a number, not '{}'", subject(), text_), "write it as 10 or 2.5");
  return *value;
}

bool Yaml::boolean() const {
  const auto value = parse_bool(text());
  if (!value) reject(fmt::format("{} cannot be '{}'", subject(), text_), "write true or false");
  return *value;
}

const std::vector<Yaml>& Yaml::items() const {
  if (kind_ == Kind::scalar || kind_ == Kind::map) {
    reject(subject() + " must be a list", "write it as [first, second], or as lines that start with '- '");
  }
  return children_;
}

const std::vector<Yaml>& Yaml::entries() const {
  if (kind_ == Kind::scalar || kind_ == Kind::list) {
    reject(subject() + " must hold keys and values",
           "write it as {key: value}, with a space after the colon");
  }
  return children_;
}

std::string Yaml::text(const std::string& key) const {
  const Yaml* entry = find(key);
  return entry != nullptr ? entry->text() : "";
}

Strings Yaml::texts(const std::string& key) const {
  Strings texts;
  for (const Yaml& item : items(key)) texts.push_back(item.text());
  return texts;
}

bool Yaml::flag(const std::string& key) const {
  const Yaml* entry = find(key);
  return entry != nullptr && entry->boolean();
}

const std::vector<Yaml>& Yaml::items(const std::string& key) const {
  const Yaml* entry = find(key);
  return entry != nullptr ? entry->items() : nothing();
}

const std::vector<Yaml>& Yaml::entries(const std::string& key) const {
  const Yaml* entry = find(key);
  return entry != nullptr ? entry->entries() : nothing();
}

const std::vector<Yaml>& Yaml::variables() const {
  for (const Yaml& entry : entries("env")) {
    if (!is_variable_name(entry.key_)) {
      entry.reject(entry.subject() + " cannot name a variable", "use letters, digits and underscores");
    }
  }
  return entries("env");
}

}  // namespace molrun
