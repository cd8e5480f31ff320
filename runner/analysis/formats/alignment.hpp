// Multiple sequence alignments: a3m, a2m, aligned FASTA and Stockholm, gzipped or not.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// The columns in which the first sequence, the query, has a residue: capital letters, and '-' for a gap.
// The format is told from the content. There is at least one row, and one column.
Strings read_alignment(const fs::path& path);

// One distinct chain of a complex, as the first line of ColabFold's a3m gives it.
struct AlignedChain {
  std::size_t length = 0;
  std::size_t copies = 1;
};

// An alignment, whose rows may be those of several chains side by side.
struct ComplexAlignment {
  Strings rows;
  std::vector<AlignedChain> chains;  // at least one; their lengths add up to that of a row
};

ComplexAlignment read_complex_alignment(const fs::path& path);

// The same for text that is in memory. `name` is for error messages.
ComplexAlignment parse_alignment(std::string_view text, const fs::path& name);

}  // namespace molrun::analysis
