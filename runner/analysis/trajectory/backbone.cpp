#include "analysis/trajectory/backbone.hpp"

#include <algorithm>

#include "analysis/trajectory/system.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr float longest_peptide_bond = 0.25F;

void note_atom(BackboneAtoms& residue, const std::string& name, std::uint32_t atom) {
  if (name == "N") residue.n = atom;
  if (name == "H" || name == "HN") residue.h = atom;
  if (name == "CA") residue.ca = atom;
  if (name == "C") residue.c = atom;
  if (name == "O") residue.o = atom;
}

}  // namespace

ProteinBackbone backbone_of(const Topology& topology, const AtomList& atoms, const std::string& option) {
  static const Strings caps = words("ACE NME NMA NAC NH2 NHE");
  static const Strings prolines = words("PRO HYP DPR");
  const AtomList whole = whole_residues(topology, atoms);
  const std::vector<Atom> described = describe_atoms(topology, whole);
  std::vector<BackboneAtoms> residues;
  AtomList firsts;
  for (std::size_t start = 0, end = 0; start < whole.size(); start = end) {
    BackboneAtoms residue{.is_proline = is_one_of(described[start].residue, prolines)};
    for (; end < whole.size() && described[end].residue_index == described[start].residue_index; ++end) {
      note_atom(residue, described[end].name, whole[end]);
    }
    if (!(residue.n && residue.ca && residue.c) && !is_one_of(described[start].residue, caps)) continue;
    if (!residues.empty() && residues.back().c && residue.n) {
      const Vec3 bond = topology.positions[*residue.n] - topology.positions[*residues.back().c];
      residue.follows_previous = norm(nearest_image(bond, topology.box)) <= longest_peptide_bond;
    }
    residues.push_back(residue);
    firsts.push_back(whole[start]);
  }
  if (std::ranges::none_of(residues, &BackboneAtoms::follows_previous)) {
    fail(Fault::usage,
         "--" + option + ": the selection has no chain of amino acids with the atoms N, CA and C",
         "name a protein with --select, or leave out --" + option);
  }
  return {std::move(residues), {topology, firsts}};
}

}  // namespace molrun::analysis
