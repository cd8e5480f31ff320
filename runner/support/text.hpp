// Splitting, parsing and wording of short strings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace molrun {
inline namespace support {

// A list of strings, such as a command's arguments or a table's row.
using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
Strings split(std::string_view text, char separator);             // keeps empty fields
Strings words(std::string_view text);                             // splits at runs of white space
Strings items_of(std::string text, std::string_view separators);  // splits at commas too; no item is empty
std::string join(const Strings& parts, std::string_view separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool is_one_of(std::string_view word, const Strings& list);
void append(Strings& list, const Strings& more);

// The whole text must be the number. Infinities and NaN are not numbers.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);

// A hint for a word that is not among `known`: the nearest one if any is near, or else all of them.
std::string suggest(std::string_view word, const Strings& known);

// The text as a CSV field, quoted if necessary.
std::string csv_field(const std::string& text);

// "a, b, c and 2 more"
std::string first_few(Strings list);

// "1 step", "2 steps".
std::string count_of(std::int64_t count, std::string_view noun);

// "1.5 GiB"
std::string gibibytes(std::int64_t bytes);

// "640 kB", "1.5 GB"
std::string format_bytes(std::int64_t bytes);

bool is_utf8(std::string_view text);

// Drops colour codes and masks other control characters and broken UTF-8, so that text from a file
// cannot drive the terminal. Keeps tabs and newlines.
std::string printable(std::string_view text);

// Counts characters, not bytes.
std::size_t width_of(std::string_view text);

template <typename Map>
Strings keys_of(const Map& map) {
  Strings keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

template <typename List>
Strings names_of(const List& list) {
  Strings names;
  names.reserve(list.size());
  for (const auto& item : list) names.push_back(item.name);
  return names;
}

// The item of `list` that has this name, or null.
template <typename List>
auto* find_named(List& list, std::string_view name) {
  decltype(list.data()) found = nullptr;
  for (auto& item : list) {
    if (item.name == name) found = &item;
  }
  return found;
}

}  // namespace support
}  // namespace molrun
