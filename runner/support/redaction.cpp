#include "support/redaction.hpp"

#include "support/pattern.hpp"

namespace molrun {
inline namespace support {
namespace {

constexpr const char* redaction_mark = "***";

// Cuts the word off where a secret starts, as in --env=HF_TOKEN=... or https://user:...
std::string redact(std::string word) {
  for (std::size_t start = 0, equals = 0; (equals = word.find('=', start)) != std::string::npos;
       start = equals + 1) {
    if (is_secret_name(std::string_view(word).substr(start, equals - start))) {
      word.replace(equals + 1, std::string::npos, redaction_mark);
    }
  }
  if (has_login_in_url(word)) word.replace(word.find("://") + 3, std::string::npos, redaction_mark);
  return word;
}

}  // namespace

bool is_secret_name(std::string_view name) {
  static const Pattern pattern(
      "(?i)(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY|_PWD|(^|_)(KEYS?|PASS|PAT))(_|$)",
      Pattern::Use::match);
  return pattern.matches(name);
}

bool has_login_in_url(std::string_view text) {
  if (!contains(text, "://")) return false;
  static const Pattern pattern(R"((https?://|://[^/@\s]*:)[^/@\s]+@)", Pattern::Use::match);
  return pattern.matches(text);
}

std::string redacted_line(Command command) {
  for (std::string& word : command.argv) word = redact(word);
  for (auto& [name, value] : command.env) value = is_secret_name(name) ? redaction_mark : redact(value);
  return shell_line(command);
}

}  // namespace support
}  // namespace molrun
