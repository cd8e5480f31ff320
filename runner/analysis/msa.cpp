#include "analysis/msa.hpp"

#include <algorithm>

#include "analysis/fold/structure.hpp"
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

ComplexMsa analyze_complex_msa(const ComplexAlignment& alignment, double identity, Backend& backend) {
  ComplexMsa result{analyze_msa(alignment.rows, identity, backend)};
  std::size_t count = 0;
  for (const AlignedChain& chain : alignment.chains) {
    const auto name = [&](std::size_t i) {
      return i < chain_order_letters.size() ? std::string(1, chain_order_letters[i]) : std::to_string(i + 1);
    };
    const std::string others =
        chain.copies == 1 ? "" : (chain.copies == 2 ? ", " : " to ") + name(count + chain.copies - 1);
    result.chains.push_back({name(count) + others, chain.copies});
    count += chain.copies;
  }
  if (result.chains.size() == 1) {
    result.chains[0].msa = result.whole;
    return result;
  }
  result.whole.residue_neff.clear();
  for (std::size_t i = 0; const Strings& rows : rows_by_chain(alignment)) {
    const MsaResult& msa = result.chains[i++].msa = analyze_msa(rows, identity, backend);
    std::ranges::copy(msa.residue_neff, std::back_inserter(result.whole.residue_neff));
  }
  return result;
}

std::vector<Strings> rows_by_chain(const ComplexAlignment& alignment) {
  if (alignment.chains.size() == 1) return {alignment.rows};
  std::vector<Strings> by_chain;
  for (std::size_t start = 0; const AlignedChain& chain : alignment.chains) {
    Strings& rows = by_chain.emplace_back();
    for (const std::string_view row : alignment.rows) {
      const std::string_view part = row.substr(start, chain.length);
      if (part.find_first_not_of('-') != std::string_view::npos) rows.emplace_back(part);
    }
    start += chain.length;
  }
  return by_chain;
}

}  // namespace molrun::analysis
