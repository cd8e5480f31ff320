// A target while it is read and edited: a list of chains, in the order of the user's file.
#pragma once

#include "plan/target.hpp"

namespace molrun::workloads {

inline constexpr std::int64_t most_chains = 1000;

// The size limit of a file of sequences: several proteomes, but no database.
inline constexpr std::int64_t most_input_bytes = 100'000'000;

// One copy of a molecule.
struct InputChain {
  plan::Entity molecule;  // without its `chains`
  std::string id;         // empty unless the file gives one
  std::string record;     // the name of the FASTA record that it is from
  bool is_prey = false;
  std::string column;  // the 2 of a sample sheet's column "sequence 2"

  // What edits have done to it, since later edits still count from the start of the whole sequence.
  std::size_t residues_before = 0;
  std::vector<std::size_t> mutated_positions;
};

struct InputTarget {
  plan::Target target;  // without its entities
  std::vector<InputChain> chains;
};

using InputTargets = std::vector<InputTarget>;

inline bool is_polymer(const plan::Entity& entity) { return entity.kind != plan::EntityKind::ligand; }
inline bool is_protein(const plan::Entity& entity) { return entity.kind == plan::EntityKind::protein; }

bool is_same_molecule(const plan::Entity& a, const plan::Entity& b);

void add_copies(InputTarget& target, const InputChain& chain, std::int64_t copies);

// A spreadsheet may write 2.0.
std::int64_t read_copies(const std::string& text);

// The file's own ids if each chain has one that all engines take; otherwise A, B, C and so on.
Strings chain_ids(const InputTarget& input);

// Names the chains, and makes one entity of those that are the same molecule.
plan::Target finish_target(const InputTarget& input);

}  // namespace molrun::workloads
