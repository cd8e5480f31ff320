// The user's own alignments: as the input itself, or for the chains of other input.
#pragma once

#include "workloads/fold/input/input_target.hpp"

namespace molrun::workloads {

// By its name or its first line.
bool is_alignment_file(const fs::path& file);

// Its query, aligned by it. With ColabFold's first line, such as "#15,175	1,2", that is a complex.
InputTarget read_alignment_as_target(const fs::path& path);

// Gives the proteins the alignments of --msa: files, folders of them, or the alignments of a run of `msa`.
// Fails if a file fits no chain. "none" takes all alignments away.
void assign_alignments(InputTargets& targets, const Strings& paths);

// For a protein whose alignment the input file has named: makes the path absolute, and finds the protein in
// it.
void locate_in_alignment(plan::Entity& protein, const fs::path& folder_of_input);

}  // namespace molrun::workloads
