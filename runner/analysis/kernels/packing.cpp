#include "analysis/kernels/packing.hpp"

#include <numeric>

#include "analysis/superposition.hpp"

namespace molrun::analysis {

void add_structure(Ensemble& ensemble, std::span<const Vec3> positions, std::span<const float> weights) {
  const Vec3 centre = centre_of(positions, weights);
  const auto total = static_cast<float>(std::accumulate(weights.begin(), weights.end(), 0.0));
  ensemble.atoms = positions.size();
  ensemble.positions.resize(ensemble.positions.size() + positions.size());
  const auto packed = std::span(ensemble.positions).last(positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    packed[i] = std::sqrt(weights[i] / total) * (positions[i] - centre);
  }
  double squares = 0;
  for (const auto [x, y, z] : packed) squares += double{x} * x + double{y} * y + double{z} * z;
  ensemble.squares.push_back(squares);
}

void move_structures(Ensemble& from, Ensemble& to) {
  to.atoms = from.atoms;
  to.positions.insert(to.positions.end(), from.positions.begin(), from.positions.end());
  to.squares.insert(to.squares.end(), from.squares.begin(), from.squares.end());
  from.positions.clear();
  from.squares.clear();
}

void add_sequence(Sequences& sequences, std::string_view row) {
  sequences.words = (row.size() + 31) / 32;
  ++sequences.count;
  for (std::size_t word = 0; word < sequences.words; ++word) {
    const std::string_view columns = row.substr(32 * word, 32);
    for (std::size_t plane = 0; plane < Sequences::planes; ++plane) {
      std::uint32_t bits = 0;
      for (std::uint32_t i = 0; i < columns.size(); ++i) {
        const auto letter = static_cast<std::uint32_t>(columns[i] == '-' ? 0 : columns[i] - 'A' + 1);
        bits |= (letter >> plane & 1U) << i;
      }
      sequences.bits.push_back(bits);
    }
  }
}

}  // namespace molrun::analysis
