// A predicted or an experimental structure, from PDB or mmCIF. Lengths are in angstroms.
#pragma once

#include <array>
#include <span>

#include "analysis/geometry.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// The names of a complex's chains by their order, as AlphaFold 2 gives them.
inline constexpr std::string_view chain_order_letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

// A residue's row in a PAE or its place in a list of pLDDTs. The engines count in three ways: by residue
// (AlphaFold 2); with a token for each heavy atom of a ligand or a modified residue (AlphaFold 3 and most
// others); and with a token for each heavy atom of a ligand only (Boltz-2).
using TokenIndices = std::array<std::size_t, 3>;

// An amino acid or a nucleotide, with the two atoms that most scores use.
struct Residue {
  std::string name;
  std::string number;  // with its insertion code
  char letter = 'X';   // of a modified residue, that of its parent
  bool is_hetero = false;
  std::size_t chain = 0;
  std::size_t first_atom = 0;  // in Structure::atoms
  std::size_t end_atom = 0;
  TokenIndices tokens{};  // of its anchor
  Vec3 anchor;            // CA, or C1'
  Vec3 side;              // CB, or C3'; the anchor where there is neither
  float plddt = 0;        // of the anchor atom, and of the side atom
  float side_plddt = 0;
};

// A polymer chain, as a range of Structure::residues.
struct Chain {
  std::string name;
  std::size_t first = 0;  // of the residues
  std::size_t end = 0;
  std::size_t molecule = 0;  // in Structure::molecules
  bool is_nucleic = false;

  [[nodiscard]] std::size_t size() const { return end - first; }
};

// An atom of a polymer, other than hydrogen.
struct HeavyAtom {
  Vec3 position;
  std::uint32_t residue = 0;
  std::int8_t backbone_name = -1;  // the same number for backbone atoms of the same name; -1 for the others
  bool is_sulphur = false;
};

// The protein and nucleic acid chains of a file's first model. Ligands and ions count only towards `tokens`
// and `molecules`.
struct Structure {
  std::vector<Chain> chains;
  std::vector<Residue> residues;
  std::vector<HeavyAtom> atoms;
  Strings molecules;        // the names of all chains in the file's order, those of ligands included
  TokenIndices tokens{};    // how many there are
  bool has_plddts = false;  // from 0 to 100, whatever the file's scale

  // The way of counting (see TokenIndices) that gives this many tokens, if any does.
  [[nodiscard]] std::optional<std::size_t> counting_for(std::size_t count) const;

  [[nodiscard]] std::string sequence_of(const Chain& chain) const;

  [[nodiscard]] std::span<const HeavyAtom> atoms_of(const Residue& residue) const {
    return std::span(atoms).subspan(residue.first_atom, residue.end_atom - residue.first_atom);
  }
};

// A model has to be complete and may not be experimental. A reference may be any structure.
enum class StructureRole { model, reference };

Structure read_structure(const fs::path& file, StructureRole role);

// Replaces the pLDDTs, if there is a value for each token and they are from 0 to 1 or to 100.
void take_plddts(std::span<const float> by_token, Structure& structure);

}  // namespace molrun::analysis
