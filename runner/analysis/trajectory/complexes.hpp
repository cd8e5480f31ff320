// Telling a complex from its solvent, and what keeps the complex together.
#pragma once

#include <span>

#include "analysis/trajectory/topology.hpp"

namespace molrun::analysis {

// The selection of all but water and salt, by their usual names.
inline constexpr const char* usual_solute =
    R"(not resname SOL HOH WAT TIP3 TIP4 TIP5 SPC SPCE T3P T4P OPC W WF PW ION NA CL K SOD CLA POT "Na+" "Cl-" "K+")";

// For each atom of the system, whether it is one of `atoms` and is solvent: in a molecule of up to three
// residues, of whose name `atoms` has more than 64. That covers water, salt and lipids.
std::vector<char> solvent_among(const Topology& topology, const AtomList& atoms);

// Those of the atoms that are not solvent. Where some are, single atoms count as salt.
AtomList solute_among(const Topology& topology, const AtomList& atoms);

// Those of the atoms that are in molecules of over three residues; or, if there are none, solute_among().
AtomList polymers_among(const Topology& topology, const AtomList& atoms);

// As describe_atoms(). Polymers without ids of their own get letters, by which a viewer tells them apart.
std::vector<Atom> describe_with_chains(const Topology& topology, const AtomList& indices);

// Links that make one piece of the molecules of these atoms: their closest contacts in the topology's
// structure, and for what touches nothing there, a link from its middle to that of the largest piece. Unless
// it is to `chain_all`, a small molecule is linked only to a polymer.
std::vector<Link> links_of_complex(const Topology& topology, const AtomList& atoms, bool chain_all = false);

// The positions of these atoms, with those of the solvent at their images nearest the others' middle. For
// solvent alone, that is the middle of where it is densest.
std::vector<Vec3> gathered_together(std::span<const Vec3> all, const AtomList& atoms,
                                    const std::vector<char>& is_solvent, const Box& box);

}  // namespace molrun::analysis
