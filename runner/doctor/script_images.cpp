#include "doctor/script_images.hpp"

#include <algorithm>
#include <cctype>

#include "support/command.hpp"
#include "support/pattern.hpp"

namespace molrun {
namespace {

// Stands for what cannot be known.
constexpr const char* unknown_text = "$";

// Variables that are made of each other can double at every line.
constexpr std::size_t longest_value = 4096;

// Takes commands off a script, with quotes removed and known variables filled in.
class ShellReader {
 public:
  explicit ShellReader(std::string_view script) : rest_(script) {}

  [[nodiscard]] bool is_done() const { return rest_.empty(); }

  // Without the assignments before it, which it remembers.
  Strings next_command() {
    command_.clear();
    while (!rest_.empty()) {
      const char letter = take();
      if (letter == '#' && word_.empty()) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (is_among(letter, "\n;|&()")) {
        break;
      } else {
        read(letter);
      }
    }
    end_word();
    return command_;
  }

 private:
  static bool is_among(char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  }

  char take() {
    const char letter = rest_.empty() ? '\n' : rest_.front();
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
    return letter;
  }

  // Up to the letter that closes it, which is taken too.
  std::string take_enclosed(char open, char close) {
    std::string text;
    for (int depth = 1; !rest_.empty();) {
      const char letter = take();
      depth += letter == close ? -1 : static_cast<int>(letter == open);
      if (depth == 0) break;
      text += letter;
    }
    return text;
  }

  void read(char letter) {
    if (is_among(letter, " \t")) {
      end_word();
    } else if (letter == '\'') {
      word_ += take_enclosed('\'', '\'');
    } else if (letter == '"') {
      for (char inner = take(); inner != '"' && !rest_.empty(); inner = take()) word_ += expand(inner);
    } else {
      const bool splits = letter == '$' && !is_assignment();
      for (const char part : expand(letter)) {
        if (splits && is_among(part, " \t\n")) {
          end_word();
        } else {
          word_ += part;
        }
      }
    }
  }

  // What this letter, and those that belong to it, stand for.
  std::string expand(char letter) {
    if (letter == '\\') return replace_all(std::string(1, take()), "\n", "");
    if (letter == '`') return take_enclosed('`', '`').empty() ? "" : unknown_text;
    if (letter != '$') return std::string(1, letter);
    if (rest_.starts_with('(')) return take_enclosed(take(), ')').empty() ? "" : unknown_text;
    if (rest_.starts_with('{')) return value_of(take_enclosed(take(), '}'));
    std::string name;
    while (!rest_.empty() && (std::isalnum(static_cast<unsigned char>(rest_[0])) != 0 || rest_[0] == '_')) {
      name += take();
    }
    return value_of(name);
  }

  // NAME, or NAME:-DEFAULT and its kin.
  [[nodiscard]] std::string value_of(const std::string& text) const {
    const std::size_t end = std::min(text.find_first_of(":-="), text.size());
    if (const auto known = variables_.find(text.substr(0, end)); known != variables_.end()) {
      return known->second;
    }
    const std::size_t sign = text.find_first_of("-=", end);
    return sign <= end + 1 ? replace_all(text.substr(sign + 1), "\"", "") : unknown_text;
  }

  [[nodiscard]] bool is_assignment() const {
    return command_.empty() && contains(word_, "=") && is_variable_name(word_.substr(0, word_.find('=')));
  }

  void end_word() {
    if (is_assignment()) {
      const std::size_t equals = word_.find('=');
      variables_[word_.substr(0, equals)] =
          word_.size() > longest_value ? unknown_text : word_.substr(equals + 1);
    } else if (command_.empty() && variables_.contains(word_)) {
      command_ = words(variables_.at(word_));  // an alias
    } else if (!word_.empty() &&
               !(command_.empty() && is_one_of(word_, {"export", "readonly", "local", "alias"}))) {
      command_.push_back(word_);
    }
    word_.clear();
  }

  std::string_view rest_;
  Environment variables_;
  Strings command_;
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
  for (ShellReader reader(text); !reader.is_done();) {
    const std::string image = image_of(reader.next_command());
    if (!image.empty() && !is_one_of(image, images)) images.push_back(image);
  }
  return images;
}

}  // namespace molrun
