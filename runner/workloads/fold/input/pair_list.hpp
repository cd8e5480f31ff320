// Pairs of proteins to predict as complexes, from a table that names them.
#pragma once

#include <array>

#include "workloads/fold/input/fasta.hpp"

namespace molrun::workloads {

inline constexpr std::size_t most_pairs = 100'000;

// The chains of both records, repeated for each copy, under a name such as "HBAx2+HBB".
InputTarget complex_of(const InputTarget& bait, const InputTarget& prey,
                       std::array<std::int64_t, 2> copies = {1, 1});

// A complex for each row, such as HBA,HBB or, with the copies of each, HBA,HBB,2,2. Titles and a header above
// the first pair are skipped, with a message, and so are columns that the header gives to neither names nor
// copies.
InputTargets read_pair_list(const fs::path& file, const InputTargets& proteins);

}  // namespace molrun::workloads
