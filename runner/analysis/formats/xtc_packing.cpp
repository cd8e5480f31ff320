#include "analysis/formats/xtc_packing.hpp"

#include <endian.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "support/error.hpp"

namespace molrun::analysis {
namespace {

using LatticePoint = std::array<std::int32_t, 3>;

// GROMACS adapts the size of the offsets as it goes. This one size, 0.2 nm each way, suits bonded atoms.
constexpr float steps_in_a_nm = 1000;
constexpr unsigned offset_bits = 26;
constexpr std::int32_t offset_range = 406;
constexpr std::size_t longest_run = 8;
constexpr float farthest_nm = 1000;  // so that a position fits 63 bits

class BitWriter {
 public:
  explicit BitWriter(std::size_t most_bytes) : bytes_(most_bytes + sizeof word_, '\0') {}

  // At most 56 bits.
  void put(std::uint64_t value, unsigned count) {
    word_ = word_ << count | value;
    pending_ += count;
    const std::uint64_t stored = htobe64(word_ << (64 - pending_));
    std::memcpy(&bytes_[size_], &stored, sizeof stored);
    size_ += pending_ / 8;
    pending_ %= 8;
  }

  // The lowest byte first, and what is left of the highest last.
  void put_digits(std::uint64_t number, unsigned bits) {
    const unsigned whole = (bits - 1) / 8 * 8;
    if (whole > 0) put(__builtin_bswap64(number) >> (64 - whole), whole);
    put(number >> whole, bits - whole);
  }

  std::string finish() && {
    bytes_.resize(size_ + (pending_ > 0 ? 1 : 0));
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  std::size_t size_ = 0;
  std::uint64_t word_ = 0;
  unsigned pending_ = 0;  // the lowest bits of the word, which do not fill a byte yet
};

// Nothing if the two are too far apart.
std::optional<std::uint64_t> offset_between(LatticePoint from, LatticePoint to) {
  std::uint64_t number = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto digit = static_cast<std::uint32_t>(to[axis] - from[axis] + offset_range / 2);
    if (digit >= offset_range) return std::nullopt;
    number = number * offset_range + digit;
  }
  return number;
}

std::vector<LatticePoint> on_lattice(std::span<const Vec3> positions, Packing& packing) {
  packing.lowest.fill(INT32_MAX);
  packing.highest.fill(INT32_MIN);
  std::vector<LatticePoint> points(positions.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (squared(positions[i]) > farthest_nm * farthest_nm) {
      fail(Fault::usage, "an atom lies over 1,000 nm from the origin, which is too far for an xtc",
           "write a trr");
    }
    const std::array axes{positions[i].x, positions[i].y, positions[i].z};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto step =
          static_cast<std::int32_t>(axes[axis] * steps_in_a_nm + std::copysign(0.5F, axes[axis]));
      points[i][axis] = step;
      packing.lowest[axis] = std::min(packing.lowest[axis], step);
      packing.highest[axis] = std::max(packing.highest[axis], step);
    }
  }
  return points;
}

}  // namespace

std::pair<Packing, std::string> pack_positions(std::span<const Vec3> positions) {
  Packing packing{.precision = steps_in_a_nm, .small_bits = offset_bits};
  std::vector<LatticePoint> points = on_lattice(positions, packing);
  const auto digit = [&](const LatticePoint& point, std::size_t axis) {
    return static_cast<std::uint64_t>(point[axis] - packing.lowest[axis]);
  };
  const auto range = [&](std::size_t axis) { return digit(packing.highest, axis) + 1; };
  const auto position_bits = static_cast<unsigned>(std::bit_width(range(0) * range(1) * range(2)));

  BitWriter bits(9 * points.size());
  std::size_t last_run = SIZE_MAX;
  for (std::size_t i = 0; i < points.size(); i += 1 + last_run) {
    const bool has_run = i + 1 < points.size() && offset_between(points[i + 1], points[i]);
    if (has_run) std::swap(points[i], points[i + 1]);
    std::array<std::uint64_t, longest_run> offsets{};
    std::size_t run = 0;
    for (; has_run && run < longest_run && i + run + 1 < points.size(); ++run) {
      const auto offset = offset_between(points[i + run], points[i + run + 1]);
      if (!offset) break;
      offsets[run] = *offset;
    }
    bits.put_digits((digit(points[i], 0) * range(1) + digit(points[i], 1)) * range(2) + digit(points[i], 2),
                    position_bits);
    const bool changes = std::exchange(last_run, run) != run;
    bits.put(changes ? 32 + 3 * run + 1 : 0, changes ? 6 : 1);
    for (const std::uint64_t offset : std::span(offsets).first(run)) bits.put_digits(offset, offset_bits);
  }
  return {packing, std::move(bits).finish()};
}

}  // namespace molrun::analysis
