#include "support/excerpt.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace molrun {
inline namespace support {
namespace {

constexpr std::ptrdiff_t last_lines = 10;
constexpr std::ptrdiff_t error_lines = 6;
constexpr std::size_t longest_line = 300;

std::string shortened(std::string_view line) {
  return printable(line.substr(0, longest_line)) + (line.size() > longest_line ? "..." : "");
}

bool says_something(std::string_view line) {
  return line.find_first_not_of(" \t-=") != std::string_view::npos;
}

bool names_an_error(std::string_view line) {
  if (line.starts_with("srun: error: ")) return false;  // only that a task has failed
  const std::string lower = lower_case(line);
  return std::ranges::any_of(Strings{"error", "fatal", "exception", "abort", "segmentation fault"},
                             [&](const std::string& word) { return contains(lower, word); });
}

Strings lines_of(std::string_view text) {
  Strings lines;
  for (const std::string& line : split(replace_all(std::string(text), "\r", "\n"), '\n')) {
    if (says_something(line)) lines.push_back(shortened(line));
  }
  return lines;
}

}  // namespace

std::string excerpt_of(std::string_view log) {
  const Strings lines = lines_of(log);
  const auto ending = lines.end() - std::min(last_lines, std::ssize(lines));
  // The first error is usually the cause, and later ones its consequences.
  const auto error = std::find_if(lines.begin(), ending, names_an_error);
  const auto after_error = error + std::min(error_lines, ending - error);
  Strings kept(error, after_error);
  if (after_error != ending) kept.emplace_back("...");
  kept.insert(kept.end(), ending, lines.end());
  return join(kept, "\n");
}

std::string excerpt_of_file(const fs::path& log) { return excerpt_of(read_tail(log, std::size_t{1} << 20U)); }

Strings recent_lines(const fs::path& log) { return lines_of(read_tail(log, 4096)); }

}  // namespace support
}  // namespace molrun
