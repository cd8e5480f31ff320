// What a FASTA header says about its record.
#pragma once

#include "support/text.hpp"

namespace molrun::workloads {

struct FastaHeader {
  std::string name;
  std::string type;        // protein, dna, rna, ccd or smiles; empty if it does not say
  Strings ids;             // one for each copy; empty if it does not say
  std::string alignment;   // as Boltz has it: a path, or "empty"
  bool is_of_pdb = false;  // so it is a polymer, and no gene to translate
  bool names_nucleic_acid = false;
  std::string nucleic_type;  // dna or rna, if the PDB's description names only one of them
};

// `text` is the line without its >.
FastaHeader parse_header(std::string_view text);

}  // namespace molrun::workloads
