// Protein sequences, from FASTA as people really save it.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun {

struct FastaRecord {
  std::string name;  // the first word of its header, if it has one
  Strings chains;    // of the twenty amino acids and X, in capitals
};

struct Fasta {
  std::vector<FastaRecord> records;
  Strings changes;  // of substance, each with its place
};

// Without the marks that editors add, and with \n after each line.
std::string plain_text(std::string text, const std::string& name);

// Fails, with line and position, on what AlphaFold would fail on hours later. `name` is for messages.
Fasta parse_fasta(std::string text, const std::string& name, bool is_surely_protein = false);

}  // namespace molrun
