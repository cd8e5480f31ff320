// The targets in the files and folders that a command names, whatever their formats.
#pragma once

#include "workloads/fold/input/fasta.hpp"

namespace molrun::workloads {

// The user's answers to what FASTA files leave open.
struct FastaOptions {
  AmbiguousAs answer = AmbiguousAs::question;
  bool by_record = false;   // each record is a target
  bool is_complex = false;  // a file's records are one target, even if they look like alternatives
};

// FASTA, an alignment, or an engine's JSON or YAML.
bool is_named_like_input(const fs::path& file);

// A target for each file, each record, or each job. Warns of what it has had to change.
InputTargets read_sequence_files(const Strings& paths, const FastaOptions& options);

}  // namespace molrun::workloads
