// Protein sequences, from FASTA as people really save it.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::workloads {

// The size limit of a FASTA file or a list of pairs: several proteomes, but no database.
inline constexpr std::int64_t most_input_bytes = 100'000'000;

// One entry of a FASTA file: a protein, or a complex whose chains are separated by colons.
struct FastaRecord {
  std::string name;  // the first word of its header, if it has one
  Strings chains;    // of the twenty amino acids and X, in capitals
};

// A parsed FASTA file: its protein sequences, and warnings about what had to be cleaned up.
struct Fasta {
  std::vector<FastaRecord> records;
  Strings changes;  // warnings about what was left out or assumed, each with its line
};

// A file's bytes as UTF-8, with \n for every line ending and without the invisible characters that editors
// add. Refuses a document such as .docx or .rtf.
std::string plain_text(std::string text, const std::string& name);

// Fails, with line and position, on what AlphaFold would fail on hours later. `name` is for messages.
Fasta parse_fasta(std::string text, const std::string& name, bool is_surely_protein = false);

}  // namespace molrun::workloads
