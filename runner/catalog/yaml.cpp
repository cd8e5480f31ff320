#include "catalog/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <set>
#include <sstream>

#include "support/error.hpp"
#include "support/value.hpp"

namespace molrun::catalog {
namespace {

constexpr std::uintmax_t largest_file = std::uintmax_t{1} << 20U;
constexpr int most_nodes = 100'000;  // aliases can multiply a small file
constexpr std::size_t deepest_nesting = 32;

constexpr const char* no_break_space = "\u00a0";
constexpr const char* misplaced_space = "a no-break space stands where YAML needs a plain one";
constexpr const char* retype_spaces = "retype the spaces of this line";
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
  int number = 0;
  for (const std::string& line : split(content, '\n')) {
    const std::string place = fmt::format("{}:{}: ", file.string(), ++number);
    const std::string_view start =
        std::string_view(line).substr(std::min(line.find_first_not_of(" -"), line.size()));
    const std::size_t colon = start.find(':');
    const std::string_view value = colon == std::string_view::npos ? "" : start.substr(colon + 1);
    if (start.starts_with(no_break_space) || value.starts_with(no_break_space)) {
      fail(Fault::usage, place + misplaced_space, retype_spaces);
    }
    if (line.starts_with("```")) {
      fail(Fault::usage, place + "this is Markdown's code fence", "delete the ``` lines");
    }
  }
}

std::string read_text(const fs::path& file) {
  require_file(file);
  if (fs::file_size(file) > largest_file) {
    fail(Fault::usage, file.string() + ": is over 1 MiB", "check that this is the YAML file you meant");
  }
  std::string content = read_file(file);
  if (!contains(content, "\n")) {
    content = replace_all(content, "\r", "\n");  // yaml-cpp ends no line at a lone CR
  }
  reject_pasted_forms(content, file);
  return content;
}

}  // namespace

// Makes the tree from the parser's events, and so can stop it. Left to itself, yaml-cpp reads a stray comma
// as empty documents until the memory is full.
class YamlConverter : public YAML::EventHandler {
 public:
  explicit YamlConverter(const fs::path& file) : file_(file.string()) {}

  Yaml read(const std::string& content) && {
    std::istringstream stream(content);
    try {
      for (YAML::Parser parser(stream); parser.HandleNextDocument(*this);) ++documents_;
    } catch (const YAML::Exception& error) {
      fail(Fault::usage, fmt::format("{}:{}: not valid YAML: {}", file_, error.mark.line + 1, error.msg),
           syntax_hint(content, error.mark.line));
    }
    return documents_ > 0 ? std::move(root_) : make({}, Yaml::Kind::empty);
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(document_start_, mark.pos) == mark.pos) throw YAML::Exception(mark, "a stray comma");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(make(mark, Yaml::Kind::empty), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchored_.contains(anchor)) {
      make(mark, Yaml::Kind::empty).reject("this alias stands inside what it refers to", "remove it");
    }
    count(anchored_.at(anchor), open_.size());
    add(anchored_.at(anchor), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    Yaml scalar = make(mark, Yaml::Kind::scalar);
    scalar.text_ = text;
    if (!is_utf8(text) || text.find('\0') != std::string::npos) {
      scalar.reject("this is not UTF-8 text", "save the file with the encoding UTF-8");
    }
    const bool is_unquoted = tag == "?";
    if (is_unquoted && (text.starts_with("\u201c") || text.starts_with("\u2018"))) {
      scalar.reject("YAML does not take curly quotes for quotes", "retype them as \" or '");
    }
    if (is_unquoted && text.starts_with(no_break_space)) scalar.reject(misplaced_space, retype_spaces);
    add(std::move(scalar), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(mark, Yaml::Kind::list), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(mark, Yaml::Kind::map), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    Yaml yaml;
    YAML::anchor_t anchor;
    std::optional<Yaml> key;  // whose value comes next
    std::set<std::string> keys;
  };

  void count(const Yaml& yaml, std::size_t depth) {
    if (depth > deepest_nesting) {
      yaml.reject(fmt::format("the file is too deeply nested: over {} levels", deepest_nesting),
                  "close each bracket");
    }
    bytes_ += yaml.key_.size() + yaml.text_.size();
    if (++nodes_ > most_nodes || bytes_ > largest_file) {
      yaml.reject(fmt::format("with its aliases expanded, the file has over {} values or 1 MiB", most_nodes),
                  "split it, or use fewer aliases");
    }
    for (const Yaml& child : yaml.children_) count(child, depth + 1);
  }

  Yaml make(const YAML::Mark& mark, Yaml::Kind kind) {
    Yaml yaml;
    yaml.kind_ = kind;
    yaml.place_ = fmt::format("{}:{}", file_, std::max(mark.line, 0) + 1);
    count(yaml, open_.size());
    return yaml;
  }

  void close() {
    Collection closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.yaml), closed.anchor);
  }

  void add(Yaml yaml, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchored_.insert_or_assign(anchor, yaml);
    if (open_.empty() && documents_ == 0) {
      root_ = std::move(yaml);
    } else if (open_.empty()) {
      if (yaml.kind_ != Yaml::Kind::empty) {
        yaml.reject("a second document starts here", "remove the --- line");
      }
    } else if (open_.back().yaml.is_map()) {
      add_to_map(open_.back(), std::move(yaml));
    } else {
      open_.back().yaml.children_.push_back(std::move(yaml));
    }
  }

  // A value's place is that of its key.
  static void add_to_map(Collection& map, Yaml yaml) {
    if (!map.key) {
      if (yaml.is_map()) yaml.reject("YAML reads {{ as the start of a map", quote_placeholder);
      map.key = std::move(yaml);
      return;
    }
    yaml.key_ = map.key->text();
    yaml.place_ = std::exchange(map.key, std::nullopt)->place_;
    if (!map.keys.insert(yaml.key_).second) {
      yaml.reject(yaml.subject() + " is given twice", "remove one of them");
    }
    map.yaml.children_.push_back(std::move(yaml));
  }

  std::string file_;
  Yaml root_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Yaml> anchored_;
  int documents_ = 0;  // that have ended
  int document_start_ = -1;
  int nodes_ = 0;
  std::size_t bytes_ = 0;  // that aliases have added
};

Yaml Yaml::load_any(const fs::path& file) { return YamlConverter(file).read(read_text(file)); }

Yaml Yaml::load(const fs::path& file, int newest_format) {
  Yaml root = load_any(file);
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

}  // namespace molrun::catalog
