#include "preparation/molecules.hpp"

#include <algorithm>
#include <numeric>

#include "preparation/chemistry.hpp"
#include "preparation/neighbours.hpp"
#include "support/error.hpp"

namespace molrun::preparation {
namespace {

constexpr float longest_bond = 2;               // in angstroms, like the next two
constexpr float longest_link = 3;               // a prediction that was not relaxed has poor ones
constexpr float longest_alpha_distance = 4.3F;  // between neighbouring CA atoms
constexpr std::size_t longest_inhibitor = 12;   // residues of a peptide-like ligand
constexpr float widest_residue = 15;

bool is_standard(const SystemResidue& residue) { return !atoms_of(residue.name).empty(); }

bool ends_chain(const SystemResidue& residue) {
  return residue.name == "NME" || residue.name == "NH2" ||
         (is_amino_acid(residue.name) && find_atom(residue, "OXT") != nullptr);
}

// Either may lack the atoms of the bond.
bool are_standard_linked(const SystemResidue& previous, const SystemResidue& residue) {
  const bool is_nucleic = is_nucleotide(previous.name);
  const float link = distance(previous, is_nucleic ? "O3'" : "C", residue, is_nucleic ? "P" : "N");
  const bool is_next = previous.chain == residue.chain && !residue.follows_ter && !ends_chain(previous);
  if (std::isfinite(link)) return link <= (is_next ? longest_link : longest_bond);
  return is_next && (is_nucleic ? residue.number == previous.number + 1
                                : distance(previous, "CA", residue, "CA") <= longest_alpha_distance);
}

// Residues that are bonded one to the next, in the file's order.
using Stretch = std::vector<SystemResidue>;

std::vector<Stretch> find_stretches(const StructureFile& file, std::vector<SystemResidue>& waters) {
  std::vector<Stretch> stretches;
  for (const SystemResidue& residue : file.residues) {
    if (is_water(residue.name)) {
      waters.push_back(residue);
      continue;
    }
    if (is_standard(residue) && std::ranges::any_of(residue.atoms, [&](const SystemAtom& atom) {
          return distance(atom.position, residue.atoms[0].position) > widest_residue;
        })) {
      fail(Fault::usage, label_of(residue) + " is torn apart, as by the edge of a periodic box",
           "make its molecules whole first: gmx trjconv -pbc mol");
    }
    if (stretches.empty() || !are_linked(stretches.back().back(), residue)) stretches.emplace_back();
    stretches.back().push_back(residue);
  }
  return stretches;
}

// A free amino acid or nucleotide is a ligand.
bool is_part_of_polymer(const Stretch& stretch, const StructureFile& file) {
  if (stretch.size() == 1) return is_standard(stretch[0]) && !stretch[0].is_hetero && !is_cap(stretch[0]);
  return std::ranges::any_of(stretch, [&](const SystemResidue& residue) {
    return is_standard(residue) || !standard_name_of(residue, file).empty();
  });
}

// A nucleotide that lacks its O2' has been taken for DNA, which it is not if most of its chain is RNA.
void restore_rna(Stretch& stretch) {
  const auto has_hydroxyl = [](const SystemResidue& residue) { return find_atom(residue, "O2'") != nullptr; };
  if (2 * std::ranges::count_if(stretch, has_hydroxyl) <= std::ssize(stretch)) return;
  for (SystemResidue& residue : stretch) {
    if (is_one_of(residue.name, {"DA", "DC", "DG"}) && !residue.file_name.starts_with('D')) {
      residue.name.erase(0, 1);
    }
  }
}

// Whether a gap lies between the two, and not the end of a chain. Many programs put a TER into a gap.
bool continues(const Polymer& polymer, const Polymer& next) {
  const SystemResidue& last = polymer.residues.back();
  const SystemResidue& first = next.residues.front();
  if (polymer.is_nucleic != next.is_nucleic || last.chain != first.chain || last.sequence != first.sequence ||
      ends_chain(last) || first.name == "ACE") {
    return false;
  }
  if (first.follows_ter) return first.number > last.number + 1;
  // An entry with a fusion protein numbers its parts separately.
  return first.number >= last.number || first.sequence.has_value();
}

// Such a chain is simulated or left out as a whole, since its standard residues alone would mean nothing.
bool is_peptide_like(std::size_t index, const std::vector<Polymer>& polymers, const StructureFile& file,
                     const ForceField& force_field, const Neighbours<PlacedAtom>& atoms) {
  const std::vector<SystemResidue>& residues = polymers[index].residues;
  if (residues.size() == 1) return find_atom(residues[0], "O") != nullptr || polymers[index].is_nucleic;
  if (residues.size() > longest_inhibitor || polymers[index].is_nucleic) return false;
  std::size_t modified = 0;
  for (const SystemResidue& residue : residues) {
    if (is_standard(residue) || residue.name == "MSE" || force_field.atoms.contains(residue.name)) continue;
    bool is_attached = false;
    for_each_contact({residue}, atoms, [&](const PlacedAtom& own, const PlacedAtom& other, float /*length*/) {
      is_attached |= other.molecule != index && are_bonded(*own.atom, *other.atom);
    });
    if (is_attached || standard_name_of(residue, file).empty()) return true;
    ++modified;
  }
  return 3 * modified > residues.size();
}

void take_out_ligands(Molecules& molecules, const StructureFile& file, const ForceField& force_field) {
  const std::vector<Polymer> all = std::move(molecules.polymers);
  molecules.polymers.clear();
  Neighbours<PlacedAtom> atoms(2.5);
  bool has_receptor = false;
  for (std::size_t i = 0; i < all.size(); ++i) {
    add_atoms(atoms, all[i].residues, i);
    has_receptor |= all[i].residues.size() > longest_inhibitor;
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (has_receptor && is_peptide_like(i, all, file, force_field, atoms)) {
      molecules.others.push_back(all[i].residues);
    } else {
      molecules.polymers.push_back(all[i]);
    }
  }
}

// Two ligands in one place are alternatives, or one that lies on an axis of symmetry.
void drop_overlapping(std::vector<LigandCopy>& molecules, Changes& changes) {
  const auto occupancy = [](const LigandCopy& copy) { return copy[0].atoms[0].occupancy; };
  std::vector<std::size_t> order(molecules.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return occupancy(molecules[i]); });
  Neighbours<PlacedAtom> taken(1.8F);
  for (const std::size_t i : order) {
    bool overlaps = false;
    for_each_contact(molecules[i], taken, [&](const PlacedAtom& own, const PlacedAtom& other, float length) {
      const bool are_partial = own.atom->occupancy + other.atom->occupancy < 1.05F;
      overlaps |= length < 0.8F || (are_partial && (length < 1.2F || own.residue->atoms.size() == 1));
    });
    if (!overlaps) {
      add_atoms(taken, molecules[i], i);
      continue;
    }
    changes.add("alternate_locations", "the less occupied of overlapping ligands is left out",
                label_of(molecules[i]));
    molecules[i].clear();
  }
  std::erase_if(molecules, [](const LigandCopy& copy) { return copy.empty(); });
}

// The branches of a glycan do not follow each other in the file.
std::vector<LigandCopy> join_bonded(const std::vector<LigandCopy>& parts) {
  std::vector<std::size_t> leader(parts.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find_leader = [&](std::size_t i) {
    while (leader[i] != i) i = leader[i] = leader[leader[i]];
    return i;
  };
  Neighbours<PlacedAtom> atoms(2.9F);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for_each_contact(parts[i], atoms, [&](const PlacedAtom& own, const PlacedAtom& other, float length) {
      const bool has_metal = is_metal(own.atom->element) || is_metal(other.atom->element);
      const bool is_cluster = is_metal(own.atom->element) && is_metal(other.atom->element) &&
                              !charge_of_common_ion(own.residue->name) &&
                              !charge_of_common_ion(other.residue->name);
      if (!is_cluster && (has_metal || length > longest_bond + 0.2F || !are_bonded(*own.atom, *other.atom))) {
        return;
      }
      const auto [first, second] = std::minmax({find_leader(i), find_leader(other.molecule)});
      leader[second] = first;
    });
    add_atoms(atoms, parts[i], i);
  }
  std::vector<LigandCopy> molecules(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::ranges::copy(parts[i], std::back_inserter(molecules[find_leader(i)]));
  }
  std::erase_if(molecules, [](const LigandCopy& copy) { return copy.empty(); });
  return molecules;
}

}  // namespace

bool are_linked(const SystemResidue& previous, const SystemResidue& residue) {
  if (is_standard(previous) && is_standard(residue)) return are_standard_linked(previous, residue);
  const auto can_link = [](const SystemResidue& own, const SystemAtom& atom, const Strings& of_backbone) {
    return !is_metal(atom.element) && (!is_standard(own) || is_one_of(atom.name, of_backbone));
  };
  if (previous.chain != residue.chain || previous.atoms.size() * residue.atoms.size() > 100'000) return false;
  for (const SystemAtom& from : previous.atoms) {
    for (const SystemAtom& to : residue.atoms) {
      const float length = distance(from.position, to.position);
      if (length < longest_bond && length > 1.1F && can_link(previous, from, {"C", "O3'"}) &&
          can_link(residue, to, {"N", "P"}) && from.occupancy + to.occupancy > 0.2F &&
          (previous.file_name != residue.file_name || from.name != to.name)) {
        return true;
      }
    }
  }
  return false;
}

std::string standard_name_of(const SystemResidue& residue, const StructureFile& file) {
  if (is_standard(residue)) return residue.name;
  std::string parent = parent_of(residue);
  const auto recorded = file.parents.find(residue.name);
  if (recorded == file.parents.end()) return parent;
  const bool has_sugar = find_atom(residue, "C1'") != nullptr && find_atom(residue, "C4'") != nullptr;
  const bool fits =
      is_nucleotide(recorded->second) ? has_sugar : is_amino_acid(recorded->second) && is_amino_acid(parent);
  return fits ? recorded->second : parent;
}

bool is_named_in(const SystemResidue& residue, const Strings& names) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return is_one_of(upper_case(name), {residue.name, upper_case(residue.file_name)}) ||
           name == residue.chain + ":" + std::to_string(residue.number);
  });
}

Molecules find_molecules(const StructureFile& file, const ForceField& force_field, Changes& changes) {
  Molecules molecules;
  for (Stretch& stretch : find_stretches(file, molecules.waters)) {
    if (!is_part_of_polymer(stretch, file)) {
      molecules.others.push_back(std::move(stretch));
      continue;
    }
    if (stretch.front().chain != stretch.back().chain) {
      changes.add("chains", "chains that a bond of the backbone joins are one chain",
                  label_of(stretch.front()) + " to " + label_of(stretch.back()));
    }
    const bool is_nucleic = std::ranges::any_of(stretch, [&](const SystemResidue& residue) {
      return is_nucleotide(standard_name_of(residue, file));
    });
    restore_rna(stretch);
    Polymer part{std::move(stretch), is_nucleic};
    if (!molecules.polymers.empty() && continues(molecules.polymers.back(), part)) {
      std::ranges::move(part.residues, std::back_inserter(molecules.polymers.back().residues));
    } else {
      molecules.polymers.push_back(std::move(part));
    }
  }
  take_out_ligands(molecules, file, force_field);
  drop_overlapping(molecules.others, changes);
  molecules.others = join_bonded(molecules.others);
  return molecules;
}

}  // namespace molrun::preparation
