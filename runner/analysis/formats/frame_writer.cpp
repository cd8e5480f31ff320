#include "analysis/formats/frame_writer.hpp"

#include <endian.h>
#include <fmt/format.h>

#include <bit>
#include <numbers>

#include "analysis/formats/xtc_packing.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

template <typename... Numbers>
void append_xdr(std::string& bytes, Numbers... numbers) {
  const std::array<std::uint32_t, sizeof...(numbers)> words{
      htobe32(std::bit_cast<std::uint32_t>(numbers))...};
  bytes.append(reinterpret_cast<const char*>(words.data()), sizeof words);
}

void append_vectors(std::string& bytes, std::span<const Vec3> vectors) {
  for (const auto [x, y, z] : vectors) append_xdr(bytes, x, y, z);
}

// The columns of a text format would run into each other.
void require_room_in_columns(Vec3 position) {
  if (std::min({position.x, position.y, position.z}) < -999.999F ||
      std::max({position.x, position.y, position.z}) > 9999.999F) {
    fail(Fault::usage, "the system is too large for the columns of a pdb or gro file",
         "write an xtc or a trr");
  }
}

}  // namespace

void append_xtc_frame(std::string& bytes, const OutputFrame& frame) {
  const auto atoms = static_cast<std::int32_t>(frame.positions.size());
  append_xdr(bytes, xtc_magic, atoms, frame.step, static_cast<float>(frame.time));
  append_vectors(bytes, std::array{frame.box.a, frame.box.b, frame.box.c});
  append_xdr(bytes, atoms);
  if (atoms <= 9) return append_vectors(bytes, frame.positions);
  const auto [packing, packed] = pack_positions(frame.positions);
  const auto& [precision, low, high, small_bits] = packing;
  append_xdr(bytes, precision, low[0], low[1], low[2], high[0], high[1], high[2], small_bits,
             static_cast<std::int32_t>(packed.size()));
  bytes += packed;
  bytes.append(-packed.size() % 4, '\0');
}

void append_trr_frame(std::string& bytes, const OutputFrame& frame) {
  const auto atoms = static_cast<std::uint32_t>(frame.positions.size());
  append_xdr(bytes, trr_magic, 13, 12);
  bytes += "GMX_trn_file";
  // Of the sizes of ten parts, only those of the box and of the positions are not zero.
  append_xdr(bytes, 0, 0, 36, 0, 0, 0, 0, 12 * atoms, 0, 0);
  append_xdr(bytes, atoms, frame.step, 0, static_cast<float>(frame.time), 0.0F);
  append_vectors(bytes, std::array{frame.box.a, frame.box.b, frame.box.c});
  append_vectors(bytes, frame.positions);
}

void append_gro_frame(std::string& text, const OutputFrame& frame, std::span<const Atom> atoms) {
  const auto out = std::back_inserter(text);
  fmt::format_to(out, "Written by molrun t= {:.5f} step= {}\n{:5}\n", frame.time, frame.step, atoms.size());
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    require_room_in_columns(frame.positions[i]);
    const auto [x, y, z] = frame.positions[i];
    fmt::format_to(out, "{:5}{:<5.5}{:>5.5}{:5}{:8.3f}{:8.3f}{:8.3f}\n", atoms[i].residue_number % 100000,
                   atoms[i].residue, atoms[i].name, (i + 1) % 100000, x, y, z);
  }
  const auto& [a, b, c] = frame.box;
  const std::array edges{a.x, b.y, c.z, a.y, a.z, b.x, b.z, c.x, c.y};
  const bool is_slanted = b.x != 0 || c.x != 0 || c.y != 0;
  for (const float edge : std::span(edges).first(is_slanted ? 9 : 3)) fmt::format_to(out, " {:9.5f}", edge);
  text += '\n';
}

void append_pdb_frame(std::string& text, const OutputFrame& frame, std::span<const Atom> atoms) {
  const auto out = std::back_inserter(text);
  fmt::format_to(out, "TITLE     Written by molrun t= {:.5f} step= {}\n", frame.time, frame.step);
  if (const auto& [a, b, c] = frame.box; volume(frame.box) > 0) {
    const auto angle = [](Vec3 u, Vec3 v) {
      return std::acos(dot(u, v) / norm(u) / norm(v)) * 180 / std::numbers::pi;
    };
    fmt::format_to(out, "CRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} P 1           1\n", 10 * norm(a),
                   10 * norm(b), 10 * norm(c), angle(b, c), angle(a, c), angle(a, b));
  }
  fmt::format_to(out, "MODEL {:8}\n", frame.number);
  append_pdb_atoms(text, frame.positions, atoms);
  text += "ENDMDL\n";
}

void append_pdb_atoms(std::string& text, std::span<const Vec3> positions, std::span<const Atom> atoms) {
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    const Atom& atom = atoms[i];
    if (i > 0 && atom.chain != atoms[i - 1].chain) text += "TER\n";
    require_room_in_columns(10 * positions[i]);
    const auto [x, y, z] = 10 * positions[i];
    fmt::format_to(std::back_inserter(text),
                   "ATOM  {:5} {:4.4} {:4.4}{}{:4}    {:8.3f}{:8.3f}{:8.3f}  1.00  0.00{:>12}\n",
                   (i + 1) % 100000,
                   atom.name.size() < 4 && atom.element.size() < 2 ? " " + atom.name : atom.name,
                   fmt::format("{:>3}", atom.residue), atom.chain, atom.residue_number % 10000, x, y, z,
                   upper_case(atom.element));
  }
}

}  // namespace molrun::analysis
