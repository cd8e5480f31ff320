// A table from a spreadsheet, with a row for each target.
#pragma once

#include "workloads/fold/input/fasta.hpp"

namespace molrun::workloads {

// The header's names say what the columns hold. A row without a sequence of its own changes what is in the
// FASTA file, and a cell may name one of the files' records in place of a sequence.
InputTargets read_sample_sheet(const fs::path& file, const Strings& fasta_files, AmbiguousAs answer);

}  // namespace molrun::workloads
