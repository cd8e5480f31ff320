// What is to be folded. It is read once, so that jobs and resumes need none of the user's sequence files.
#pragma once

#include <vector>

#include "support/files.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace molrun::plan {

enum class EntityKind { protein, dna, rna, ligand };

// A residue of a chain that is replaced by an entry of the Chemical Component Dictionary.
struct Modification {
  int position = 0;  // from 1
  std::string ccd;

  bool operator==(const Modification&) const = default;
};

// One kind of molecule in a target, with all its copies. The word is the PDB's.
struct Entity {
  EntityKind kind = EntityKind::protein;
  Strings chains;  // the id of each copy

  // It has one of these four.
  std::string sequence;
  std::string ccd;
  std::string smiles;
  std::string molecule_file;  // the text of an sdf, mol or mol2 file

  std::vector<Modification> modifications;
  fs::path alignment;    // the user's own, in place of a search: a file, or a folder from `msa`
  int first_column = 0;  // of the sequence in that alignment, from 0
  bool is_aligned_in_own_input = false;  // see Target
  bool is_single_sequence = false;       // it is folded without an alignment
};

// A molecule or a complex whose structure is to be predicted.
struct Target {
  std::string name;
  std::vector<Entity> entities;  // no two are the same molecule
  Strings prey_chains;           // in a screen, those of the second partner
  std::string job;               // names its folder among those of a batch; empty if it has a run to itself

  // For a target from an engine's own JSON or YAML.
  std::string own_engine;
  std::string own_input;  // as JSON
  std::string own_key;    // a key in it that no other engine could be told of, if there is one
};

// The targets of one run.
using Targets = std::vector<Target>;

std::string name_of(EntityKind kind);

std::int64_t count_chains(const Target& target);
std::int64_t count_residues(const Target& target);

// The sequence of each chain of a polymer, in the order of the chains' ids.
Strings sequences_of(const Target& target);

// All that the steps of its prediction depend on, but for its name and what its molecules are made of.
std::string form_of(const Target& target);

// A to Z, and then AA, BA and so on, as AlphaFold 3 counts.
std::string chain_id(std::size_t index);

// A row for each entity of the targets.
Table describe_targets(const std::vector<const Target*>& targets);

}  // namespace molrun::plan
