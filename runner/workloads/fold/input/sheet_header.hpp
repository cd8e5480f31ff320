// What a sample sheet's header says about its columns.
#pragma once

#include "support/text.hpp"

namespace molrun::workloads {

// What a column holds. Those from `sequence` to `rna` hold polymers.
enum class Column {
  other,
  name,
  sequence,
  fasta,
  protein_or_name,  // the header is "protein"
  chain_or_id,      // the header is "chain"
  protein,
  dna,
  rna,
  smiles,
  ccd,
  ligand,
  copies,
  range,
  mutate,
  msa
};

struct SheetColumn {
  std::string header;
  Column kind = Column::other;
  std::string number;     // the 2 of "sequence 2", and of a "copies 2" that is for that column alone
  bool is_label = false;  // its header suits sequences, but another column has those
};

inline bool holds_polymers(const SheetColumn& column) {
  return column.kind >= Column::sequence && column.kind <= Column::rna && !column.is_label;
}

// "Protein sequence", "sequence_2" and "Ligand A" are understood.
SheetColumn column_named(const std::string& header);

// Also settles what depends on the other columns. Fails where the header could mean two things.
std::vector<SheetColumn> read_sheet_header(const Strings& cells);

}  // namespace molrun::workloads
