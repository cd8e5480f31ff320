#include "doctor/script_images.hpp"

#include <algorithm>

#include "support/command.hpp"
#include "support/pattern.hpp"

namespace molrun::doctor {
namespace {

// Stands for what cannot be known.
constexpr const char* unknown_text = "$";

// Variables that are made of each other can double at every line.
constexpr std::size_t longest_value = 4096;

// Splits a script into commands, with quotes removed and known variables filled in. A shell expands variables
// only by running the script, and wordexp(3) takes neither assignments nor more than one command.
class ShellReader {
 public:
  std::vector<Strings> read(std::string_view script) && {
    // A backslash and its letter, `...`, $(...), ${...}, $NAME, or any single byte.
    const Pattern next_token(R"((?s)^(\\.|`[^`]*`|\$\((?:[^()]|\([^()]*\))*\)|\$\{[^}]*\}|\$\w*|\C))");
    bool is_quoted = false;
    const auto take = [&](std::size_t size) {
      const std::string_view taken = script.substr(0, size);
      script.remove_prefix(taken.size());
      return taken;
    };
    while (!script.empty()) {
      const std::string token(take(next_token.find_in(script.substr(0, longest_value)).value_or(" ").size()));
      if (token == "\"") {
        is_quoted = !is_quoted;
      } else if (is_quoted) {
        word_ += expand(token);
      } else if (token == "'") {
        word_ += take(script.find('\''));
        take(1);
      } else if (token == "#" && word_.empty()) {
        take(script.find('\n'));
      } else {
        add_unquoted(token);
      }
    }
    return std::move(commands_);
  }

 private:
  void add_unquoted(const std::string& token) {
    const bool ends_command = contains("\n;|&()", token);
    const bool splits = token.starts_with('$') ? !is_assignment() : token.size() == 1;
    for (const char letter : ends_command ? " " : expand(token)) {
      splits&& contains(" \t\n", {&letter, 1}) ? end_word() : word_.push_back(letter);
    }
    if (ends_command && !commands_.back().empty()) commands_.emplace_back();
  }

  [[nodiscard]] std::string expand(const std::string& token) const {
    if (token.starts_with('\\')) return token == "\\\n" ? "" : token.substr(1);
    if (token.starts_with('`') || token.starts_with("$(")) return unknown_text;
    if (!token.starts_with('$')) return token;
    const auto known = variables_.find(variable_name_.find_in(token).value_or(""));
    if (known != variables_.end()) return known->second;
    return replace_all(default_value_.find_in(token).value_or(unknown_text), "\"", "");
  }

  [[nodiscard]] bool is_assignment() const {
    return commands_.back().empty() && contains(word_, "=") &&
           is_variable_name(word_.substr(0, word_.find('=')));
  }

  void end_word() {
    Strings& command = commands_.back();
    if (is_assignment()) {
      const std::size_t equals = word_.find('=');
      variables_[word_.substr(0, equals)] =
          word_.size() > longest_value ? unknown_text : word_.substr(equals + 1);
    } else if (command.empty() && variables_.contains(word_)) {
      command = words(variables_.at(word_));  // an alias
    } else if (!word_.empty() &&
               !(command.empty() && is_one_of(word_, {"export", "readonly", "local", "alias"}))) {
      command.push_back(word_);
    }
    word_.clear();
  }

  Pattern variable_name_{R"(^\$\{?(\w+)(?:$|[}=-]|:[=-]))"};
  Pattern default_value_{R"(^\$\{\w+:?[-=](.*)\}$)"};  // ${NAME:-DEFAULT}
  Environment variables_;
  std::vector<Strings> commands_ = std::vector<Strings>(1);
  std::string word_;
};

bool takes_next_word(const std::string& option) {
  if (!option.starts_with("--")) return option.find_first_not_of("ditPq", 1) == option.size() - 1;
  return !contains(option, "=") &&
         !is_one_of(option, {"--detach", "--init", "--interactive", "--no-healthcheck", "--oom-kill-disable",
                             "--privileged", "--publish-all", "--quiet", "--read-only", "--replace", "--rm",
                             "--sig-proxy", "--tty"});
}

std::string image_of(const Strings& command) {
  const auto is_engine = [](const std::string& word) {
    return word.ends_with("docker") || word.ends_with("podman");
  };
  auto word = std::find(std::ranges::find_if(command, is_engine), command.end(), "run");
  if (word == command.end() || is_one_of(command.front(), {"echo", "printf"})) return "";
  bool may_be_past_it = false;
  for (++word; word != command.end(); ++word) {
    if (*word == unknown_text) {
      may_be_past_it = true;  // it stands for options, or for the image
      continue;
    }
    if (!word->starts_with('-')) break;
    if (takes_next_word(*word) && word + 1 != command.end()) ++word;
  }
  const Pattern reference(R"(^[a-z0-9][\w./:@-]*$)", Pattern::Use::match);
  if (word == command.end() || !reference.matches(*word)) return "";
  const bool is_id = Pattern("^[0-9a-f]{12,}$", Pattern::Use::match).matches(*word);
  if (is_id || contains(split(*word, '/').back(), ":")) return *word;
  return may_be_past_it ? "" : *word + ":latest";
}

}  // namespace

Strings images_run_by(const std::string& script) {
  const std::string text = replace_all(script, "\r\n", "\n") + "\n";
  Strings images;
  for (const Strings& command : ShellReader().read(text)) {
    const std::string image = image_of(command);
    if (!image.empty() && !is_one_of(image, images)) images.push_back(image);
  }
  return images;
}

}  // namespace molrun::doctor
