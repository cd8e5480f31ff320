// Multiple sequence alignments: a3m, a2m, aligned FASTA and Stockholm, gzipped or not.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// The columns in which the first sequence, the query, has a residue: capital letters, and '-' for a gap.
// The format is told from the content. There is at least one row, and one column.
Strings read_alignment(const fs::path& path);

}  // namespace molrun::analysis
