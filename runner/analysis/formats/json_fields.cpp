#include "analysis/formats/json_fields.hpp"

#include <fmt/core.h>
#include <gemmi/atof.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "support/error.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

constexpr std::size_t json_lookahead = 64;  // more than any number takes
constexpr std::size_t most_value_bytes = 50'000'000;

// Reads a number such as "12.34," that ends with its comma within eight bytes, as nearly all of a PAE do.
// The digits are converted together, because a loop over them would mispredict at every other number.
// Returns the bytes taken, or zero for any other text.
inline std::size_t read_short_number(const char* text, float& value) {
  static constexpr std::array<float, 8> powers{1, 1e1F, 1e2F, 1e3F, 1e4F, 1e5F, 1e6F, 1e7F};
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::uint64_t digits = 0;
  std::memcpy(&digits, text, sizeof digits);
  digits ^= each_byte * '0';
  const std::uint64_t non_digits = ((digits + each_byte * 0x76) | digits) & each_byte * 0x80;
  const auto point = static_cast<unsigned>(std::countr_zero(non_digits)) / 8;
  const bool has_point = text[point] == '.';
  const auto end =
      has_point ? static_cast<unsigned>(std::countr_zero(non_digits & (non_digits - 1))) / 8 : point;
  if (point == 0 || end == 8 || text[end] != ',') return 0;
  if (has_point) {  // moves the whole part up by one byte, over the point
    const std::uint64_t whole = (std::uint64_t{1} << (8 * point)) - 1;
    digits = (digits & whole) << 8U | (digits & ~whole << 8U);
  }
  digits <<= 64 - 8 * end;
  digits = (digits * 10 + (digits >> 8U)) & 0x00ff00ff00ff00ffU;
  digits = (digits * 100 + (digits >> 16U)) & 0x0000ffff0000ffffU;
  digits = (digits * 10000 + (digits >> 32U)) & 0xffffffffU;
  value = static_cast<float>(static_cast<std::int32_t>(digits)) / powers[has_point ? end - point - 1 : 0];
  return end + 1;
}

bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

}  // namespace

JsonFields::JsonFields(BlockReader next_block) : next_block_(std::move(next_block)) {
  fill();
  if (buffer_.starts_with("\xEF\xBB\xBF")) at_ = 3;
  is_list_ = accept('[');
  expect('{');
}

std::optional<std::string> JsonFields::next_key() {
  while (accept('}')) {
    if (!is_list_ || accept(']')) {
      if (peek() != '\0') reject();
      return std::nullopt;
    }
    expect(',');
    expect('{');
    is_first_field_ = true;
  }
  if (!std::exchange(is_first_field_, false)) expect(',');
  if (peek() != '"') reject();
  const std::string quoted = value_text();
  expect(':');
  return quoted.substr(1, quoted.size() - 2);
}

std::string JsonFields::value_text() {
  std::string text;
  pass_value(&text);
  return text;
}

void JsonFields::for_each_row(const FloatRowVisitor& visit) {
  if (peek() == 'n') return skip_value();
  std::vector<float> row;
  for (std::size_t depth = 0;; expect(',')) {
    expect('[');
    for (++depth; accept('[');) ++depth;
    row.clear();
    if (peek() != ']') read_numbers(row);
    if (peek() != ']') reject();
    visit(row);
    while (accept(']')) {
      if (--depth == 0) return;
    }
  }
}

// Afterwards, the buffer holds at least `json_lookahead` bytes from the present place on.
void JsonFields::fill() {
  if (buffer_.size() - at_ >= json_lookahead) return;
  buffer_.erase(0, at_);
  passed_bytes_ += std::exchange(at_, 0);
  while (buffer_.size() < json_lookahead && !has_ended_) {
    const std::string_view block = next_block_();
    buffer_ += block;
    has_ended_ = block.empty();
  }
  if (has_ended_) buffer_.append(json_lookahead, '\0');
}

char JsonFields::peek() {
  for (fill(); is_json_space(buffer_[at_]); fill()) {
    while (is_json_space(buffer_[at_])) ++at_;
  }
  return buffer_[at_];
}

bool JsonFields::accept(char wanted) {
  if (peek() != wanted) return false;
  ++at_;
  return true;
}

void JsonFields::expect(char wanted) {
  if (!accept(wanted)) reject();
}

void JsonFields::pass_bytes(std::string* kept, std::size_t bytes) {
  if (kept != nullptr && kept->append(buffer_, at_, bytes).size() > most_value_bytes) {
    fail(Fault::usage, "a key or a score in it takes over " + format_bytes(most_value_bytes),
         "check that this is the file you meant");
  }
  at_ += bytes;
  fill();
}

void JsonFields::pass_value(std::string* kept) {
  if (const char first = peek(); first != '"' && first != '[' && first != '{') {
    const std::size_t bytes = std::strcspn(&buffer_[at_], ",]} \t\r\n");
    if (bytes == 0) reject();
    return pass_bytes(kept, bytes);
  }
  std::size_t depth = 0;
  bool is_in_string = false;
  do {
    pass_bytes(kept, std::strcspn(&buffer_[at_], is_in_string ? "\"\\" : "\"[]{}"));
    const char next = buffer_[at_];  // may be any character, if the search stopped at the buffer's end
    if (next == '\0') reject();
    if (next == '"') is_in_string = !is_in_string;
    if (!is_in_string && (next == '[' || next == '{')) ++depth;
    if (!is_in_string && (next == ']' || next == '}')) --depth;
    pass_bytes(kept, is_in_string && next == '\\' ? 2 : 1);
  } while (depth > 0 || is_in_string);
}

// Stops after the first number that no comma follows.
void JsonFields::read_numbers(std::vector<float>& row) {
  do {
    peek();
    const char* text = &buffer_[at_];
    const char* const last = &buffer_[buffer_.size() - json_lookahead];
    for (float value = 0; text < last;) {
      const std::size_t bytes = read_short_number(text, value);
      if (bytes == 0) break;
      row.push_back(value);
      for (text += bytes; *text == ' ' || *text == '\n';) ++text;
    }
    at_ = static_cast<std::size_t>(text - buffer_.data());

    peek();
    double value = 0;
    const auto [end, error] = gemmi::fast_from_chars(&buffer_[at_], &buffer_[buffer_.size()], value);
    if (error != std::errc()) reject();
    row.push_back(std::abs(value) < 1e38 ? static_cast<float>(value) : NAN);
    at_ = static_cast<std::size_t>(end - buffer_.data());
    if (row.size() > most_row_values) {
      fail(Fault::usage, fmt::format("a list in it has over {} numbers", most_row_values),
           "check that this is the file you meant");
    }
  } while (accept(','));
}

void JsonFields::reject() const {
  fail(Fault::usage,
       has_ended_ && buffer_[at_] == '\0'
           ? "damaged: the JSON is cut short"
           : fmt::format("damaged, or not the JSON that was expected, at byte {}", passed_bytes_ + at_ + 1),
       "copy the file again, or move it out of the folder to go on without its scores");
}

}  // namespace molrun::analysis
