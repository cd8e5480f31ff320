#include "preparation/protonation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "preparation/chemistry.hpp"
#include "preparation/neighbours.hpp"
#include "support/error.hpp"

namespace molrun::preparation {
namespace {

// In angstroms.
constexpr float disulfide_length = 2.04F;
constexpr float longest_disulfide = 2.5F;
constexpr float longest_recorded_bond = 3.6F;
constexpr float longest_bond_to_metal = 2.8F;

template <typename Visit>
void for_each_residue(MolecularSystem& system, const Visit& visit) {
  for (std::size_t chain = 0; chain < system.chains.size(); ++chain) {
    for (std::size_t i = 0; i < system.chains[chain].residues.size(); ++i) {
      visit(system.chains[chain].residues[i], ResiduePlace{chain, i});
    }
  }
}

std::string key_of(const AtomAddress& atom) {
  return fmt::format("{} {} {}", atom.chain, atom.number, atom.insertion_code);
}

std::string key_of(const SystemResidue& residue) {
  return key_of({residue.chain, residue.number, residue.insertion_code});
}

bool has_proton_on(const SystemResidue& residue, const std::string& name) {
  const SystemAtom* atom = find_atom(residue, name);
  return atom != nullptr && std::ranges::any_of(residue.hydrogens, [&](const SystemAtom& hydrogen) {
           return distance(hydrogen.position, atom->position) < (name == "SG" ? 1.5F : 1.2F);
         });
}

// A missing proton is no evidence, since many files leave out those that cannot be seen.
std::string state_from_hydrogens(const SystemResidue& residue) {
  const auto has = [&](const char* name) { return has_proton_on(residue, name); };
  if (residue.name == "ASP" && (has("OD1") || has("OD2"))) return "ASH";
  if (residue.name == "GLU" && (has("OE1") || has("OE2"))) return "GLH";
  if (residue.name == "HIS" && has("ND1")) return has("NE2") ? "HIP" : "HID";
  if (residue.name == "HIS" && has("NE2")) return "HIE";
  const auto is_on_amine = [&](const SystemAtom& hydrogen) { return contains(hydrogen.name, "HZ"); };
  return residue.name == "LYS" && std::ranges::count_if(residue.hydrogens, is_on_amine) == 2 ? "LYN" : "";
}

std::string state_beside_metal(const SystemResidue& residue, const Neighbours<PlacedAtom>& ligands) {
  for (const auto& [name, atom_name, state] :
       {std::tuple("CYS", "SG", "CYM"), {"HIS", "NE2", "HID"}, {"HIS", "ND1", "HIE"}}) {
    const SystemAtom* atom = residue.name == name ? find_atom(residue, atom_name) : nullptr;
    if (atom == nullptr) continue;
    bool is_bound = false;
    ligands.for_each_near(atom->position, [&](const PlacedAtom& other, float /*length*/) {
      is_bound |=
          is_metal(other.atom->element) && !is_one_of(other.atom->element, {"Li", "Na", "K", "Rb", "Cs"});
    });
    if (is_bound) return state;
  }
  return "";
}

// pdb2gmx joins two sulphurs only if they are within a tenth of 2 angstroms.
void set_bond_length(SystemResidue& a, SystemResidue& b, Changes& changes) {
  Vec3& from = find_named(a.atoms, "SG")->position;
  Vec3& to = find_named(b.atoms, "SG")->position;
  const float length = distance(from, to);
  if (std::abs(length - 2) < 0.18F || length == 0) return;
  changes.add("disulfide", "the sulphurs of a disulfide are moved to the length of a bond",
              fmt::format("{:.2f} Å between {} and {}", length, label_of(a), label_of(b)));
  const Vec3 shift = (length - disulfide_length) / (2 * length) * (to - from);
  from = from + shift;
  to = to - shift;
}

// Tells of the file's bonds that the topology will not have.
void tell_of_lost_bonds(MolecularSystem& system, const StructureFile& file) {
  std::multimap<std::string, const SystemResidue*> residues;
  for_each_residue(system, [&](const SystemResidue& residue, ResiduePlace /*place*/) {
    residues.emplace(key_of(residue), &residue);
  });
  std::set<std::pair<const SystemResidue*, const SystemResidue*>> told;
  for (const RecordedBond& bond : file.bonds) {
    const auto from = residues.find(key_of(bond.from));
    const auto to = residues.find(key_of(bond.to));
    const std::string atoms = bond.from.atom + "-" + bond.to.atom;
    if (from == residues.end() || to == residues.end() ||
        is_one_of(atoms, {"C-N", "N-C", "O3'-P", "P-O3'"}) ||
        (from->second->state == "CYX" && to->second->state == "CYX") ||
        !told.insert(std::minmax(from->second, to->second)).second) {
      continue;
    }
    system.changes
        .add("bond",
             bond.is_disulfide
                 ? "a disulfide of the header is not made, since its sulphurs are far apart; one to a "
                   "symmetry mate needs --assembly"
                 : "a bond between residues is not made, since the force field has none of its kind",
             label_of(*from->second) + " to " + label_of(*to->second))
        .is_warning = true;
  }
}

}  // namespace

void find_disulfides(MolecularSystem& system, const StructureFile& file) {
  std::set<std::string> recorded;
  for (const RecordedBond& bond : file.bonds) {
    if (bond.is_disulfide) {
      recorded.insert({key_of(bond.from) + key_of(bond.to), key_of(bond.to) + key_of(bond.from)});
    }
  }
  std::multimap<float, std::pair<ResiduePlace, ResiduePlace>> candidates;  // the shortest first
  Neighbours<ResiduePlace> sulphurs(longest_recorded_bond);
  for_each_residue(system, [&](const SystemResidue& residue, ResiduePlace place) {
    const SystemAtom* sulphur = residue.name == "CYS" ? find_atom(residue, "SG") : nullptr;
    if (sulphur == nullptr) return;
    sulphurs.for_each_near(sulphur->position, [&](ResiduePlace other, float length) {
      const bool is_named = residue.state == "CYX" && system.at(other).state == "CYX";
      if (length < longest_disulfide || is_named ||
          recorded.contains(key_of(residue) + key_of(system.at(other)))) {
        candidates.emplace(length, std::pair(other, place));
      }
    });
    sulphurs.add(sulphur->position, place);
  });
  const auto residue_at = [&](ResiduePlace place) {
    return &system.chains[place.chain].residues[place.residue];
  };
  std::set<const SystemResidue*> joined;
  for (const auto& [length, pair] : candidates) {
    if (joined.contains(residue_at(pair.first)) || joined.contains(residue_at(pair.second))) continue;
    joined.insert({residue_at(pair.first), residue_at(pair.second)});
    system.disulfides.push_back(pair);
    set_bond_length(*residue_at(pair.first), *residue_at(pair.second), system.changes);
    if (pair.first.chain != pair.second.chain) {
      system.changes.add("disulfide", "disulfides join its chains, so they are made one molecule");
    }
  }
  for_each_residue(system, [&](SystemResidue& residue, ResiduePlace /*place*/) {
    if (residue.state == "CYX" && !joined.contains(&residue)) {
      system.changes.add("disulfide", "a cystine without a partner becomes a cysteine", label_of(residue))
          .is_warning = true;
      residue.state.clear();
    }
    if (joined.contains(&residue)) residue.state = "CYX";
  });
  tell_of_lost_bonds(system, file);
}

bool can_have_state(const std::string& state, const MolecularSystem& system, ResiduePlace place,
                    const ForceField& force_field) {
  const SystemChain& chain = system.chains.at(place.chain);
  const bool is_at_end =
      !chain.is_cyclic && (place.residue == 0 || place.residue + 1 == chain.residues.size());
  return force_field.residues.contains(state) &&
         (state.starts_with("HI") || !is_at_end || !force_field.is_amber);
}

void assign_protonation(MolecularSystem& system, const StructureFile& file,
                        const PreparationOptions& options) {
  const ForceField& field = options.force_field;
  if (options.ph && !field.residues.contains("ASH")) {
    fail(Fault::usage, "--ph: molrun cannot protonate acidic residues in the force field " + field.name,
         "choose one of Amber's or CHARMM's force fields");
  }
  Neighbours<PlacedAtom> ligands(longest_bond_to_metal);
  for (const Ligand& ligand : system.ligands) {
    for (const LigandCopy& copy : ligand.copies) add_atoms(ligands, copy, 0);
  }
  Changes& changes = system.changes;
  for_each_residue(system, [&](SystemResidue& residue, ResiduePlace place) {
    if (residue.state == "CYX") return;
    std::string reason = "the protonation that a residue's name stands for is kept";
    if (residue.state.empty() && !options.ph) {
      residue.state = state_from_hydrogens(residue);
      reason = "the protonation that the file's hydrogens show is kept";
      if (const std::string shown = file.is_experimental ? std::exchange(residue.state, "") : "";
          !is_one_of(shown, {"", "HID", "HIE"})) {
        changes.add("protonation",
                    "the protons that the entry shows are not kept, unless a residue is renamed",
                    label_of(residue) + " as " + shown);
      }
    }
    if (residue.state.empty()) {
      residue.state = state_beside_metal(residue, ligands);
      reason = "an atom that binds a metal gets no proton";
    }
    if (residue.state.empty()) return;
    const std::string where = label_of(residue) + " as " + residue.state;
    if (can_have_state(residue.state, system, place, field)) {
      changes.add("protonation", reason, where);
      return;
    }
    changes
        .add("protonation",
             "a residue is protonated as at pH 7, since " + field.name + " has no other form for its place",
             where)
        .is_warning = true;
    residue.state.clear();
  });
  changes.add("protonation",
              options.ph
                  ? fmt::format("hydrogens are built anew, for pH {} by PROPKA's pKa values", *options.ph)
                  : "hydrogens are built anew, as at pH 7; those of histidines by their hydrogen bonds");
}

}  // namespace molrun::preparation
