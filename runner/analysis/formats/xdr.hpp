// Reading XDR, in which GROMACS writes its files: big-endian, in units of four bytes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>

namespace molrun::analysis {

// A decoder of XDR, the binary encoding of GROMACS's files. It reads values one after another from bytes in
// memory. Past the end, it reads zeros and empty strings.
class Xdr {
 public:
  explicit Xdr(std::string_view bytes) : bytes_(bytes) {}

  std::string_view take(std::uint64_t count) {
    const std::string_view taken = bytes_.substr(std::min<std::uint64_t>(position_, bytes_.size()), count);
    position_ += count;
    return taken;
  }

  std::uint64_t number(std::uint64_t size = 4) {
    std::uint64_t value = 0;
    for (const char byte : take(size)) value = value << 8U | static_cast<unsigned char>(byte);
    return value;
  }

  std::int32_t integer() { return static_cast<std::int32_t>(number()); }

  double real(std::uint64_t size = 4) {
    return size == 4 ? std::bit_cast<float>(integer()) : std::bit_cast<double>(number(8));
  }

  std::string_view plain_string() {
    const std::uint64_t length = number();
    return take((length + 3) / 4 * 4).substr(0, length);
  }

  // In most places GROMACS writes a string's length twice, the first time counting a terminator.
  std::string_view string() {
    number();
    return plain_string();
  }

  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] bool is_past_end() const { return position_ > bytes_.size(); }

 private:
  std::string_view bytes_;
  std::uint64_t position_ = 0;
};

}  // namespace molrun::analysis
