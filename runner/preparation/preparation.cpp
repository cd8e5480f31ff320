#include "preparation/preparation.hpp"

#include <algorithm>
#include <numbers>

#include "preparation/chains.hpp"
#include "preparation/cross_links.hpp"
#include "preparation/ligands.hpp"
#include "preparation/membrane.hpp"
#include "preparation/predicted_ends.hpp"
#include "preparation/protonation.hpp"
#include "support/error.hpp"

namespace molrun::preparation {
namespace {

void take_waters(const Molecules& molecules, const PreparationOptions& options, MolecularSystem& system) {
  std::ranges::copy_if(molecules.waters, std::back_inserter(system.waters),
                       [&](const SystemResidue& water) { return is_named_in(water, options.keep); });
  if (const auto left_out = std::ssize(molecules.waters) - std::ssize(system.waters); left_out > 0) {
    system.changes.add("left_out", "crystal water is left out", count_of(left_out, "molecule"));
  }
}

std::vector<Vec3> positions_in(const MolecularSystem& system) {
  std::vector<Vec3> positions;
  const auto add = [&](const std::vector<SystemResidue>& residues) {
    for (const SystemResidue& residue : residues) {
      for (const SystemAtom& atom : residue.atoms) {
        if (!atom.is_missing) positions.push_back(atom.position);
      }
    }
  };
  for (const SystemChain& chain : system.chains) add(chain.residues);
  for (const Ligand& ligand : system.ligands) std::ranges::for_each(ligand.copies, add);
  add(system.waters);
  return positions;
}

void require_pdb_range(const MolecularSystem& system) {
  for (const Vec3 position : positions_in(system)) {
    const auto [least, most] = std::minmax({position.x, position.y, position.z});
    if (least > -990 && most < 9990) continue;
    fail(Fault::usage, "its coordinates do not fit into the PDB file that pdb2gmx reads",
         "move it to between -990 and 9,990 Å");
  }
}

}  // namespace

MolecularSystem prepare_system(const fs::path& structure, const PreparationOptions& options,
                               std::vector<fs::path>& ligand_files) {
  MolecularSystem system;
  Changes& changes = system.changes;
  StructureFile file = read_structure_file(structure, options.assembly, changes);
  Molecules molecules = find_molecules(file, options.force_field, changes);
  select_chains(molecules, options.chains, changes);
  if (molecules.polymers.empty()) {
    fail(Fault::usage, "it holds no protein or nucleic acid",
         "for a system of other molecules, give its topology with --top, or its .tpr file");
  }
  check_predicted_ends(molecules.polymers, file, options.trim, changes);
  find_cross_links(molecules.polymers, file);
  const bool is_in_membrane = is_membrane_protein(molecules.polymers);
  if (is_in_membrane) {
    changes
        .add("membrane",
             "THIS LOOKS LIKE A MEMBRANE PROTEIN, and in plain water it will not keep its shape; build it "
             "into a membrane, as with CHARMM-GUI, and give molrun that folder")
        .is_warning = true;
  }
  take_waters(molecules, options, system);
  system.ligands = choose_ligands(molecules, file, options, is_in_membrane, changes, ligand_files);
  std::vector<std::vector<SystemChain>> polymers;
  polymers.reserve(molecules.polymers.size());
  for (const Polymer& polymer : molecules.polymers) {
    polymers.push_back(build_chains(polymer, file, options, changes));
  }
  system.chains = assign_letters(std::move(polymers), changes);
  find_disulfides(system, file);
  assign_protonation(system, file, options);
  require_pdb_range(system);
  return system;
}

std::int64_t estimate_atoms(const MolecularSystem& system, double margin) {
  constexpr double atoms_per_cubic_nm = 99;
  constexpr double hydrogens_nm = 0.12;  // by which they widen it
  const std::vector<Vec3> positions = positions_in(system);
  if (positions.empty()) return 0;
  // Going to the farthest atom a few times finds two that are nearly the farthest apart.
  Vec3 end = positions.front();
  float diameter = 0;
  for (int round = 0; round < 4; ++round) {
    const Vec3 other =
        std::ranges::max(positions, {}, [&](Vec3 position) { return squared(position - end); });
    diameter = distance(end, other);
    end = other;
  }
  return std::llround(atoms_per_cubic_nm * std::pow(diameter / 10 + hydrogens_nm + 2 * margin, 3) /
                      std::numbers::sqrt2);
}

}  // namespace molrun::preparation
