#include "analysis/formats/xtc_positions.hpp"

#include <endian.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "analysis/instruction_sets.hpp"

namespace molrun::analysis {
namespace {

__extension__ using Wide = unsigned __int128;
using Ranges = std::array<std::uint32_t, 3>;

// A position's three numbers and a zero, in one vector register.
using PackedPosition [[gnu::vector_size(16)]] = std::uint32_t;
using SignedPosition [[gnu::vector_size(16)]] = std::int32_t;
using RealPosition [[gnu::vector_size(16)]] = float;

// The range of each of three offsets that share so many bits, from nine up: about the cube root of 2^bits.
constexpr int fewest_small_bits = 9;
constexpr std::array<std::uint32_t, 64> small_ranges{
    8,       10,      12,      16,      20,      25,      32,       40,       50,      64,      80,
    101,     128,     161,     203,     256,     322,     406,      512,      645,     812,     1024,
    1290,    1625,    2048,    2580,    3250,    4096,    5060,     6501,     8192,    10321,   13003,
    16384,   20642,   26007,   32768,   41285,   52015,   65536,    82570,    104031,  131072,  165140,
    208063,  262144,  330280,  416127,  524287,  660561,  832255,   1048576,  1321122, 1664510, 2097152,
    2642245, 3329021, 4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216};

class Bits {
 public:
  explicit Bits(const char* bytes) : bytes_(bytes) {}

  // At least the next 57, from the top down.
  [[nodiscard]] std::uint64_t peek() const {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes_ + position_ / 8, sizeof word);
    return be64toh(word) << position_ % 8;
  }

  void skip(unsigned count) { position_ += count; }

  std::uint32_t take(unsigned count) {
    const auto value = static_cast<std::uint32_t>(peek() >> (64 - count));
    skip(count);
    return value;
  }

  [[nodiscard]] std::uint64_t bytes_used() const { return (position_ + 7) / 8; }

 private:
  const char* bytes_;
  std::uint64_t position_ = 0;
};

constexpr unsigned width_of(std::uint64_t number) { return static_cast<unsigned>(std::bit_width(number)); }

// Three numbers are stored as the digits of one, each with its range for a base, and its lowest byte first.
class Digits {
 public:
  constexpr Digits() = default;
  constexpr Digits(Ranges ranges, unsigned bits)
      : ranges_(ranges),
        bits_(bits),
        whole_((bits - 1) / 8 * 8),
        whole_mask_((std::uint64_t{1} << whole_ % 64) - 1),
        last_mask_(bits < 64 ? (std::uint64_t{1} << bits) - 1 - whole_mask_ : 0),
        last_shift_(8 - (bits - whole_)),
        is_quick_(bits <= 56 && bits + width_of(ranges[1] | ranges[2]) <= 64 && ranges[1] > 1 &&
                  ranges[2] > 1),
        inverses_{UINT64_MAX / ranges[1] + 1, UINT64_MAX / ranges[2] + 1} {}

  [[gnu::always_inline]] PackedPosition read(Bits& bits) const {
    if (!is_quick_) [[unlikely]] {
      const PackedPosition digits = read_slowly(bits);
      bits.skip(bits_);
      return digits;
    }
    const std::uint64_t word = __builtin_bswap64(bits.peek());
    bits.skip(bits_);
    const std::uint64_t xyz = (word & whole_mask_) | (word >> last_shift_ & last_mask_);
    const auto xy = static_cast<std::uint64_t>(Wide{xyz} * inverses_[1] >> 64U);
    const auto x = static_cast<std::uint64_t>(Wide{xy} * inverses_[0] >> 64U);
    return PackedPosition{static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(xy - x * ranges_[1]),
                          static_cast<std::uint32_t>(xyz - xy * ranges_[2])};
  }

  [[gnu::always_inline]] PackedPosition read_offset(Bits& bits, PackedPosition from) const {
    const std::uint32_t half = ranges_[0] / 2;
    return from + read(bits) - PackedPosition{half, half, half, 0};
  }

 private:
  [[nodiscard]] PackedPosition read_slowly(Bits bits) const {
    Wide xyz = 0;
    for (unsigned at = 0; at < bits_; at += 8) xyz |= Wide{bits.take(std::min(8U, bits_ - at))} << at;
    const Wide xy = xyz / ranges_[2];
    return PackedPosition{static_cast<std::uint32_t>(xy / ranges_[1]),
                          static_cast<std::uint32_t>(xy % ranges_[1]),
                          static_cast<std::uint32_t>(xyz % ranges_[2])};
  }

  Ranges ranges_{};
  unsigned bits_ = 0;
  unsigned whole_ = 0;  // the bits before the last byte, which may be a part of one
  std::uint64_t whole_mask_ = 0;
  std::uint64_t last_mask_ = 0;
  unsigned last_shift_ = 0;  // by which the last byte falls short
  bool is_quick_ = false;    // the number fits a word, and multiplying by an inverse divides it exactly
  std::array<std::uint64_t, 2> inverses_{};
};

[[gnu::always_inline]] inline const Digits& small_digits(std::int64_t bits) {
  static constexpr auto table = [] {
    std::array<Digits, small_ranges.size()> all;
    for (unsigned i = 0; i < all.size(); ++i) {
      all[i] = Digits({small_ranges[i], small_ranges[i], small_ranges[i]}, fewest_small_bits + i);
    }
    return all;
  }();
  const auto index = static_cast<std::size_t>(bits - fewest_small_bits);
  if (index >= table.size()) fail_as_damaged("its positions cannot be unpacked");
  return table[index];
}

// The whole numbers of one frame, counted from the lowest.
class Lattice {
 public:
  explicit Lattice(const Packing& packing) : step_(static_cast<float>(1.0 / packing.precision)) {
    Wide points = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double low = packing.lowest[axis];
      const double high = packing.highest[axis];
      if (!(step_ > 0 && low <= high && high - low < INT32_MAX && std::max(-low, high) * step_ < 1e6)) {
        fail_as_damaged("the range of its positions makes no sense");
      }
      lowest_[axis] = static_cast<std::uint32_t>(packing.lowest[axis]);
      ranges_[axis] = static_cast<std::uint32_t>(high - low + 1);
      points *= ranges_[axis];
    }
    is_shared_ = std::max({ranges_[0], ranges_[1], ranges_[2]}) < 1U << 24U;
    const auto top = static_cast<std::uint64_t>(points >> 64U);
    digits_ = Digits({ranges_[0], ranges_[1], ranges_[2]},
                     top > 0 ? 64 + width_of(top) : width_of(static_cast<std::uint64_t>(points)));
  }

  [[gnu::always_inline]] PackedPosition read(Bits& bits) const {
    if (is_shared_) return digits_.read(bits);
    return PackedPosition{bits.take(width_of(ranges_[0])), bits.take(width_of(ranges_[1])),
                          bits.take(width_of(ranges_[2]))};
  }

  [[gnu::always_inline]] void store(PackedPosition point, Vec3& position) {
    highest_ = point > highest_ ? point : highest_;
    const RealPosition real =
        __builtin_convertvector(std::bit_cast<SignedPosition>(point + lowest_), RealPosition) * step_;
    std::memcpy(&position.x, &real, sizeof position);
  }

  // Of all that have been stored.
  void require_points_in_range() const {
    if (highest_[0] >= ranges_[0] || highest_[1] >= ranges_[1] || highest_[2] >= ranges_[2]) {
      fail_as_damaged("a position lies outside the range that the frame gives");
    }
  }

 private:
  float step_;
  PackedPosition lowest_{};
  PackedPosition ranges_{};
  PackedPosition highest_{};
  bool is_shared_ = false;  // the three are the digits of one number
  Digits digits_;
};

void require_proper_end(const FrameHeader& frame, std::size_t atoms, std::uint64_t bytes) {
  if (bytes > frame.positions_bytes || atoms > frame.atoms ||
      (atoms == frame.atoms && bytes != frame.positions_bytes)) {
    fail_as_damaged("its positions do not end where the frame does");
  }
}

}  // namespace

MOLRUN_ALSO_WITH_AVX2
bool unpack_positions(const FrameHeader& frame, std::string_view bytes, std::size_t wanted, Vec3* positions) {
  Lattice lattice(frame.packing.value());
  Bits bits(bytes.data());
  std::int64_t small_bits = frame.packing->small_bits;
  std::size_t run = 0;
  std::size_t done = 0;
  // What lies beyond a part of the frame's bytes must not be taken for damage.
  const std::size_t margin = bytes.size() < frame.positions_bytes ? spare_xtc_bytes : 0;
  while (done < wanted && bits.bytes_used() + margin <= bytes.size()) {
    // One atom in full. A flag says whether the length of the run of offsets after it changes, and their
    // size.
    PackedPosition point = lattice.read(bits);
    const auto code = static_cast<unsigned>(bits.peek() >> 58U);
    const bool changes = code >= 32;
    bits.skip(changes ? 6 : 1);
    if (changes) run = (code - 32) / 3;
    // The first two of a run are stored in reverse, which brings water's oxygen between its hydrogens.
    lattice.store(point, positions[done + (run > 0 ? 1 : 0)]);
    if (run > 0) {
      const Digits digits = small_digits(small_bits);
      for (std::size_t i = 0; i < run; ++i) {
        point = digits.read_offset(bits, point);
        lattice.store(point, positions[done + (i > 0 ? i + 1 : 0)]);
      }
    }
    done += 1 + run;
    if (changes) small_bits += static_cast<int>((code - 32) % 3) - 1;
  }
  lattice.require_points_in_range();
  if (done < wanted && margin > 0) return false;
  require_proper_end(frame, done, bits.bytes_used());
  return true;
}

}  // namespace molrun::analysis
