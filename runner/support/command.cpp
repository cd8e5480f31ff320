#include "support/command.hpp"

#include <algorithm>
#include <cctype>

#include "support/files.hpp"

namespace molrun {
inline namespace support {
namespace {

bool is_made_of(std::string_view word, std::string_view punctuation) {
  return !word.empty() && std::ranges::all_of(word, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           punctuation.find(letter) != std::string_view::npos;
  });
}

}  // namespace

std::string shell_quote(std::string_view word) {
  if (is_made_of(word, "_-+=@%:,./")) return std::string(word);
  return "'" + replace_all(std::string(word), "'", R"('\'')") + "'";
}

std::string shell_line(const Command& command) {
  Strings line;
  for (const auto& [name, value] : command.env) line.push_back(name + "=" + shell_quote(value));
  // Through env, the program runs even where the shell has a built-in of its name, such as echo.
  if (!line.empty()) line.insert(line.begin(), "env");
  for (const std::string& word : command.argv) line.push_back(shell_quote(word));
  return join(line, " ");
}

std::string variable(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

bool has_program(const Environment& environment, const std::string& name) {
  return find_program(name, variable(environment, "PATH")).has_value();
}

bool is_variable_name(std::string_view name) {
  return is_made_of(name, "_") && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
}

}  // namespace support
}  // namespace molrun
