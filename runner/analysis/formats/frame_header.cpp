#include "analysis/formats/frame_header.hpp"

#include "analysis/formats/xdr.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr std::int32_t large_xtc_magic = 2023;  // its frames may exceed 2 GB

Box read_box(Xdr& xdr, std::uint64_t real_size) {
  const auto real = [&] { return static_cast<float>(xdr.real(real_size)); };
  return {{real(), real(), real()}, {real(), real(), real()}, {real(), real(), real()}};
}

// Each of these says whether the fields fit together.
bool read_xtc(Xdr& xdr, bool is_large, FrameHeader& frame) {
  frame.atoms = xdr.number();
  frame.step = xdr.integer();
  frame.time = xdr.real();
  frame.box = read_box(xdr, 4);
  const bool counts_agree = xdr.number() == frame.atoms;
  frame.positions_bytes = 12 * frame.atoms;
  if (frame.atoms > 9) {
    const auto triple = [&] { return std::array{xdr.integer(), xdr.integer(), xdr.integer()}; };
    frame.packing = Packing{static_cast<float>(xdr.real()), triple(), triple(), xdr.integer()};
    frame.positions_bytes = xdr.number(is_large ? 8 : 4);
  }
  frame.positions_at = xdr.position();
  frame.bytes = frame.positions_at + (frame.positions_bytes + 3) / 4 * 4;
  return counts_agree && frame.positions_bytes > frame.atoms / 4 &&
         frame.positions_bytes <= FrameHeader::most_bytes_an_atom * frame.atoms;
}

bool read_trr(Xdr& xdr, FrameHeader& frame) {
  xdr.take(20);  // "GMX_trn_file"
  std::array<std::uint64_t, 10> sizes{};
  for (std::uint64_t& size : sizes) size = xdr.number();
  const auto [input, energies, box, virial, pressure, topology, symbols, x, v, f] = sizes;
  frame.atoms = xdr.number();
  frame.step = xdr.integer();
  xdr.number();  // of energies
  frame.real_size = box == 72 || (box == 0 && std::max({x, v, f}) == 24 * frame.atoms) ? 8 : 4;
  frame.time = xdr.real(frame.real_size);
  xdr.take(frame.real_size);  // lambda
  if (box != 0) frame.box = read_box(xdr, frame.real_size);
  frame.positions_at = xdr.position() + virial + pressure;
  frame.positions_bytes = x;
  frame.bytes = frame.positions_at + x + v + f;
  const auto hold = [&](std::uint64_t vectors, std::initializer_list<std::uint64_t> parts) {
    return std::ranges::all_of(parts,
                               [&](auto size) { return size == 0 || size == 3 * frame.real_size * vectors; });
  };
  return hold(0, {input, energies, topology, symbols}) && hold(3, {box, virial, pressure}) &&
         hold(frame.atoms, {x, v, f});
}

bool is_box(const Box& box) {
  const auto& [a, b, c] = box;
  return a.y == 0 && a.z == 0 && b.z == 0 && a.x >= 0 && b.y >= 0 && c.z >= 0 &&
         squared(a) + squared(b) + squared(c) < 1e12F;
}

}  // namespace

bool starts_a_frame(std::string_view bytes) {
  const std::int32_t magic = Xdr(bytes).integer();
  return bytes.size() >= 4 && (magic == trr_magic || magic == xtc_magic || magic == large_xtc_magic);
}

std::optional<FrameHeader> parse_frame_header(std::string_view bytes) {
  if (bytes.size() < 4) return std::nullopt;
  if (!starts_a_frame(bytes)) fail_as_damaged("it does not start with a frame header");
  Xdr xdr(bytes);
  const std::int32_t magic = xdr.integer();
  FrameHeader frame;
  const bool fits =
      magic == trr_magic ? read_trr(xdr, frame) : read_xtc(xdr, magic == large_xtc_magic, frame);
  if (xdr.is_past_end()) return std::nullopt;
  if (!fits) fail_as_damaged("its sizes do not fit together");
  if (!std::isfinite(frame.time)) fail_as_damaged("its time is not a number");
  if (!is_box(frame.box)) fail_as_damaged("its box is not a valid GROMACS box");
  frame.box = unless_placeholder(frame.box);
  return frame;
}

void fail_as_damaged(const std::string& sign) {
  fail(Fault::usage, "damaged: " + sign, "copy the file again, or use --end to stop before this frame");
}

}  // namespace molrun::analysis
