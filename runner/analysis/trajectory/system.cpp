#include "analysis/trajectory/system.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/trajectory/elements.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

bool is_consistent(const Topology& topology) {
  std::uint64_t atoms = 0;
  for (const MoleculeBlock& block : topology.blocks) {
    if (block.kind >= topology.kinds.size() || topology.kinds[block.kind].atoms.empty()) return false;
    atoms += std::uint64_t{block.count} * topology.kinds[block.kind].atoms.size();
  }
  const auto has_sound_links = [](const MoleculeKind& kind) {
    const auto is_inside = [&](Link link) { return std::max(link.first, link.second) < kind.atoms.size(); };
    return std::ranges::all_of(kind.bonds, is_inside) && std::ranges::all_of(kind.ties, is_inside);
  };
  const auto is_in_system = [&](const TopologySelection& selection) {
    return selection.atoms.empty() || std::ranges::max(selection.atoms) < atoms;
  };
  const auto is_near = [](Vec3 position) { return squared(position) < 1e12F; };
  const auto& [a, b, c] = topology.box;
  return atoms > 0 && atoms == topology.positions.size() &&
         std::ranges::all_of(topology.kinds, has_sound_links) &&
         std::ranges::all_of(topology.selections, is_in_system) &&
         std::ranges::all_of(topology.positions, is_near) && is_near(a) && is_near(b) && is_near(c);
}

// Each atom is tied to the nearest before it in its residue. A residue is linked to the one before it if two
// of their heavy atoms are as close as only a bond brings them, or if it continues a trace of beads.
void guess_links(MoleculeKind& kind, std::span<const Vec3> positions, const Box& box) {
  constexpr std::uint32_t look_back = 64;
  for (std::uint32_t i = 1; i < kind.atoms.size(); ++i) {
    const Atom& atom = kind.atoms[i];
    std::pair<float, std::uint32_t> nearest{INFINITY, i};
    for (std::uint32_t j = i;
         j-- > i - std::min(i, look_back) && kind.atoms[j].residue_index + 1 >= atom.residue_index;) {
      const Atom& other = kind.atoms[j];
      const float distance = std::sqrt(squared(nearest_image(positions[i] - positions[j], box)));
      if (distance < 0.18F && atom.mass > 5 && other.mass > 5) kind.bonds.push_back({j, i});
      if (other.residue_index == atom.residue_index) {
        if (distance < 0.125F && (atom.element == "H") != (other.element == "H")) {
          kind.bonds.push_back({j, i});
        }
        nearest = std::min(nearest, {distance, j});
      } else if (distance < 0.45F && atom.name == other.name && (atom.name == "CA" || atom.name == "BB")) {
        kind.ties.push_back({j, i});
      }
    }
    if (nearest.second != i) kind.ties.push_back({nearest.second, i});
  }
}

}  // namespace

void complete(Topology& topology, bool has_bonds) {
  if (!is_consistent(topology)) {
    fail(Fault::usage, "damaged, or without atoms", "check it with 'gmx check', or copy it again");
  }
  if (topology.periodicity == "screw") {
    fail(Fault::usage, "molrun does not support screw periodicity (pbc = screw)",
         "analyse this trajectory with the gmx tools");
  }
  topology.has_molecules = has_bonds;
  topology.box = periodic_part(unless_placeholder(topology.box), topology);
  for (MoleculeKind& kind : topology.kinds) complete_elements(kind.atoms, has_bonds);
  if (!has_bonds) guess_links(topology.kinds.at(0), topology.positions, topology.box);
}

Box periodic_part(Box box, const Topology& topology) {
  if (topology.periodicity == "xy") box.c = {};
  return topology.periodicity == "no" ? Box{} : box;
}

std::vector<Atom> describe_atoms(const Topology& topology, const AtomList& atoms) {
  struct Molecule {
    const MoleculeKind* kind;
    std::uint32_t first_atom;
    std::uint32_t first_residue;
    std::int32_t number;  // of its last residue
  };
  if (atoms.empty()) return {};
  const std::uint32_t last_wanted = std::ranges::max(atoms);
  std::vector<Molecule> molecules;
  std::uint32_t residues = 0;
  std::int32_t number = 0;
  for_each_molecule(topology, [&](const MoleculeKind& kind, std::uint32_t first) {
    if (first > last_wanted) return;
    const Atom& last = kind.atoms.back();
    number = last.residue_index == 0 && first > 0 ? number + 1 : last.residue_number;
    molecules.push_back({&kind, first, residues, number});
    residues += last.residue_index + 1;
  });
  std::vector<Atom> described;
  described.reserve(atoms.size());
  for (const std::uint32_t index : atoms) {
    const Molecule& molecule = *--std::ranges::upper_bound(molecules, index, {}, &Molecule::first_atom);
    Atom& atom = described.emplace_back(molecule.kind->atoms[index - molecule.first_atom]);
    if (molecule.kind->atoms.back().residue_index == 0) atom.residue_number = molecule.number;
    atom.residue_index += molecule.first_residue;
  }
  return described;
}

AtomList distinct(AtomList atoms) {
  if (!std::ranges::is_sorted(atoms)) std::ranges::sort(atoms);
  atoms.erase(std::unique(atoms.begin(), atoms.end()), atoms.end());
  return atoms;
}

// Where the water was not saved, ions may have taken its place. So a block of small molecules counts only
// whole.
std::size_t atoms_in_common(const Topology& topology, std::size_t saved) {
  std::size_t common = 0;
  for (const MoleculeBlock& block : topology.blocks) {
    const std::vector<Atom>& atoms = topology.kinds[block.kind].atoms;
    const std::size_t rest = saved - common;
    if (rest >= block.count * atoms.size()) {
      common += block.count * atoms.size();
      continue;
    }
    if (atoms.back().residue_index > 0) common += rest - rest % atoms.size();
    // A gro or pdb file counts as one molecule.
    if (!topology.has_molecules && atoms[rest].residue_index != atoms[rest - 1].residue_index) common = saved;
    break;
  }
  if (common == 0 || saved > topology.positions.size()) {
    fail(Fault::usage,
         fmt::format("it has {} atoms, and the topology has {}", saved, topology.positions.size()),
         "give the topology of the same simulation; if the trajectory holds only some atoms, and not the "
         "first molecules, make a matching .tpr file with 'gmx convert-tpr'");
  }
  return common;
}

std::string name_atom(const Topology& topology, std::uint32_t atom) {
  const Atom described = describe_atoms(topology, {atom}).front();
  return printable(fmt::format("atom {} ({} of {} {})", atom + 1, described.name, described.residue,
                               described.residue_number));
}

std::vector<float> masses_of(const Topology& topology, const AtomList& atoms) {
  std::vector<float> masses;
  for (const Atom& atom : describe_atoms(topology, atoms)) {
    if (!(atom.mass >= 0 && atom.mass < 1e12F)) {
      fail(Fault::usage, "the mass of " + name_atom(topology, atoms[masses.size()]) + " is not known",
           "give the run's tpr file for the topology, or leave the atom out of the selection");
    }
    masses.push_back(atom.mass);
  }
  if (!masses.empty() && std::ranges::max(masses) == 0) {
    fail(Fault::usage, "the selected atoms have no mass, and this measure is weighted by mass",
         "select atoms that are not virtual sites");
  }
  return masses;
}

}  // namespace molrun::analysis
