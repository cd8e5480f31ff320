// Pairs of proteins to predict as complexes, from a table that names them.
#pragma once

#include <array>

#include "workloads/alphafold/fasta.hpp"

namespace molrun::workloads {

inline constexpr std::size_t most_pairs = 100'000;

// The chains of both records, repeated for each copy, under a name such as "HBAx2+HBB".
FastaRecord complex_of(const FastaRecord& first, const FastaRecord& second,
                       std::array<std::int64_t, 2> copies = {1, 1});

// A complex for each row, such as HBA,HBB or, with the copies of each, HBA,HBB,2,2. Titles and a header above
// the first pair are skipped, with a message.
std::vector<FastaRecord> read_pair_list(const fs::path& file, const std::vector<FastaRecord>& proteins);

}  // namespace molrun::workloads
