// Sequences and ligands, from FASTA as people save it and as UniProt, the PDB, ColabFold, Boltz and Chai
// write it.
#pragma once

#include "workloads/fold/input/input_target.hpp"
#include "workloads/fold/input/sequence.hpp"

namespace molrun::workloads {

// One entry of a FASTA file: a molecule with its copies, or a complex whose chains are separated by colons.
// It is named by the first word of its header.
struct FastaRecord : InputTarget {
  bool is_typed = false;  // its header says which chains it stands for
  bool has_colons = false;
  bool has_gaps = false;
};

// A parsed FASTA file: its records, and warnings about what had to be cleaned up.
struct Fasta {
  std::vector<FastaRecord> records;
  Strings changes;  // warnings about what was left out or assumed, each with its line
};

// A file's bytes as UTF-8, with \n for every line ending and without the invisible characters that editors
// add. Refuses a document such as .docx or .rtf.
std::string plain_text(std::string text, const std::string& name);

// Fails, with line and position, on what an engine would fail on hours later, and on what could be two kinds
// of molecule. `file` is for messages.
Fasta parse_fasta(std::string text, const fs::path& file, AmbiguousAs answer = AmbiguousAs::question);

// The same for the text of one record, such as a spreadsheet's cell. Messages name no line.
Fasta parse_sequences(const std::string& text, AmbiguousAs answer);

}  // namespace molrun::workloads
