#include "analysis/msa.hpp"

#include "analysis/kernels/packing.hpp"

namespace molrun::analysis {

MsaResult analyze_msa(const Strings& rows, double identity, Backend& backend) {
  const std::size_t length = rows.front().size();
  Sequences sequences;
  for (const std::string& row : rows) add_sequence(sequences, row);
  const auto depth = static_cast<double>(rows.size());
  const auto columns = static_cast<double>(length);
  const auto most_differences = static_cast<std::uint32_t>(columns * (1 - identity) + 1e-6);
  const std::vector<std::uint32_t> similar =
      backend.for_sequences(depth * depth / 2, columns).count_similar(sequences, most_differences);

  MsaResult result{.query = rows.front(),
                   .depth = rows.size(),
                   .identity = identity,
                   .coverage = std::vector<std::uint32_t>(length),
                   .residue_neff = std::vector<double>(length)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double weight = 1.0 / similar[i];
    result.neff += weight;
    const std::string_view row = rows[i];
    for (std::size_t column = 0; column < length; ++column) {
      const std::uint32_t has_residue = row[column] == '-' ? 0 : 1;
      result.coverage[column] += has_residue;
      result.residue_neff[column] += weight * has_residue;
    }
  }
  return result;
}

}  // namespace molrun::analysis
