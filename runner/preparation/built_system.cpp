#include "preparation/built_system.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "preparation/chemistry.hpp"
#include "support/error.hpp"

namespace molrun::preparation {
namespace {

constexpr double charge_tolerance = 0.02;
constexpr std::int64_t most_copies_of_polymer = 1000;

std::string wwpdb_name(const std::string& name, const Strings& atoms) {
  SystemResidue residue{.file_name = name};
  for (const std::string& atom : atoms) residue.atoms.push_back({.name = atom});
  use_standard_names(residue);
  return residue.name;
}

// The residues of a molecule type, and for each of its atoms the index of its residue.
std::pair<std::vector<BuiltResidue>, std::vector<std::size_t>> residues_in(const MoleculeType& type) {
  std::vector<BuiltResidue> residues;
  std::vector<Strings> heavy_atoms;
  std::vector<std::size_t> places;
  for (const TopologyAtom& atom : type.atoms) {
    if (residues.empty() || residues.back().number != atom.residue_number ||
        residues.back().name != atom.residue) {
      residues.push_back({.name = atom.residue, .number = atom.residue_number});
      heavy_atoms.emplace_back();
    }
    residues.back().atoms.push_back(atom.name);
    residues.back().charge += atom.charge;
    if (!is_hydrogen(atom) && atom.name != "MW") heavy_atoms.back().push_back(atom.name);
    places.push_back(residues.size() - 1);
  }
  for (std::size_t i = 0; i < residues.size(); ++i) {
    residues[i].name = wwpdb_name(residues[i].name, heavy_atoms[i]);
    residues[i].heavy_atoms = heavy_atoms[i].size();
  }
  return {residues, places};
}

void add_polymer(const MoleculeType& type, BuiltSystem& built) {
  const auto [residues, places] = residues_in(type);
  std::size_t offset = 0;
  for (const auto& chain : built.chains) offset += chain.size();
  std::set<std::pair<std::size_t, std::size_t>> links;  // from a residue to the next along the backbone
  for (const auto& [a, b] : type.bonds) {
    if (places[a] == places[b]) continue;
    const std::string atoms = type.atoms[a].name + "-" + type.atoms[b].name;
    if (is_one_of(atoms, {"C-N", "O3'-P"})) links.emplace(places[a], places[b]);
    if (is_one_of(atoms, {"N-C", "P-O3'"})) links.emplace(places[b], places[a]);
    if (atoms == "SG-SG") built.disulfides.insert(std::minmax(offset + places[a], offset + places[b]));
  }
  for (std::size_t i = 0, first = 0; i < residues.size(); ++i) {
    if (i == 0 || !links.contains({i - 1, i})) {
      built.chains.emplace_back();
      first = i;
    }
    built.chains.back().push_back(residues[i]);
    if (links.contains({i, first})) built.cyclic_chains.insert(built.chains.size() - 1);
  }
}

// A molecule type that GROMACS's own files define is water or an ion.
void add_molecules(const std::string& name, std::int64_t copies, const MoleculeType* type, bool has_no_salt,
                   BuiltSystem& built) {
  const std::vector<BuiltResidue> residues =
      type != nullptr ? residues_in(*type).first : std::vector<BuiltResidue>{{.name = wwpdb_name(name, {})}};
  if (residues.empty()) return;
  const std::string& first = residues[0].name;
  if (is_water(first) || (!has_no_salt && is_one_of(first, {"NA", "K", "CL"}))) {
    built.solvent.push_back(type != nullptr ? type->atoms[0].residue : name);
    return;
  }
  double charge = type != nullptr ? 0 : charge_of_common_ion(first).value_or(0);
  for (const BuiltResidue& residue : residues) charge += residue.charge;
  built.charge += static_cast<double>(copies) * charge;
  built.atoms += copies * (type != nullptr ? std::ssize(type->atoms) : 1);
  const auto is_standard = [](const BuiltResidue& residue) { return !atoms_of(residue.name).empty(); };
  if (residues.size() > 1 && std::ranges::any_of(residues, is_standard)) {
    if (copies > most_copies_of_polymer) {
      fail(Fault::usage, "it has over 1,000 copies of " + printable(name), "give its .tpr file instead");
    }
    for (std::int64_t copy = 0; copy < copies; ++copy) add_polymer(*type, built);
  } else if (!has_no_salt && is_lipid(first)) {
    built.has_lipids = true;
    for (const BuiltResidue& residue : residues) built.solvent.push_back(residue.name);
  } else {
    built.ligands.push_back({name, copies, charge});
  }
}

std::string histidine_state(const BuiltResidue& residue) {
  if (!is_one_of("HD1", residue.atoms)) return "HIE";
  return is_one_of("HE2", residue.atoms) ? "HIP" : "HID";
}

int side_chain_charge(const std::string& state) {
  return is_one_of(state, {"ARG", "LYS", "HIP"}) ? 1 : is_one_of(state, {"ASP", "GLU", "CYM"}) ? -1 : 0;
}

// Empty if there is none.
std::string residue_difference(const SystemChain& chain, std::size_t index, const BuiltResidue& built) {
  const SystemResidue& residue = chain.residues[index];
  if (built.name != residue.name) return "has become " + built.name;
  const bool is_charged_end = !chain.is_cyclic && !chain.is_nucleic && !is_cap(residue);
  const bool is_last = is_charged_end && index + 1 == chain.residues.size();
  const std::size_t atoms =
      residue.atoms.size() + static_cast<std::size_t>(is_last && find_atom(residue, "OXT") == nullptr);
  if (built.heavy_atoms != atoms) {
    return fmt::format("has {} atoms besides hydrogens, and not {}", built.heavy_atoms, atoms);
  }
  if (chain.is_nucleic || atoms_of(residue.name).empty()) return "";
  std::string state = residue.state.empty() ? residue.name : residue.state;
  if (residue.name == "HIS" && state != histidine_state(built)) {
    if (!residue.state.empty()) return "is " + histidine_state(built) + ", and not " + state;
    state = histidine_state(built);
  }
  const int charge =
      side_chain_charge(state) + static_cast<int>(is_charged_end && index == 0) - static_cast<int>(is_last);
  if (std::abs(built.charge - charge) < charge_tolerance) return "";
  return fmt::format("has a charge of {:+.2f}, and not {:+}", built.charge, charge);
}

void compare_chain(const SystemChain& chain, const std::vector<BuiltResidue>& built, bool is_cyclic,
                   Strings& differences) {
  const std::string name = "the chain of " + label_of(chain.residues[0]);
  if (built.size() != chain.residues.size()) {
    return differences.push_back(
        fmt::format("{} has {} residues, and not {}", name, built.size(), chain.residues.size()));
  }
  if (is_cyclic != chain.is_cyclic) {
    differences.push_back(name + (is_cyclic ? " has become a ring" : " is no longer a ring"));
  }
  double charge = 0;
  for (std::size_t i = 0; i < built.size(); ++i) {
    charge += built[i].charge;
    if (const std::string difference = residue_difference(chain, i, built[i]); !difference.empty()) {
      differences.push_back(label_of(chain.residues[i]) + " " + difference);
    }
  }
  if (const auto phosphates = static_cast<double>(built.size() - 1);
      chain.is_nucleic && std::abs(charge + phosphates) > charge_tolerance) {
    differences.push_back(fmt::format("{} has a charge of {:+.2f}, and not {:+}", name, charge, -phosphates));
  }
}

void compare_disulfides(const MolecularSystem& system, const BuiltSystem& built, Strings& differences) {
  std::vector<std::size_t> offsets;
  std::vector<const SystemResidue*> residues;
  for (const SystemChain& chain : system.chains) {
    offsets.push_back(residues.size());
    for (const SystemResidue& residue : chain.residues) residues.push_back(&residue);
  }
  std::set<std::pair<std::size_t, std::size_t>> wanted;
  for (const auto& [a, b] : system.disulfides) {
    wanted.insert(std::minmax(offsets[a.chain] + a.residue, offsets[b.chain] + b.residue));
  }
  std::vector<std::pair<std::size_t, std::size_t>> odd;
  std::ranges::set_symmetric_difference(wanted, built.disulfides, std::back_inserter(odd));
  for (const auto& pair : odd) {
    differences.push_back(fmt::format("the disulfide of {} and {} is {}", label_of(*residues.at(pair.first)),
                                      label_of(*residues.at(pair.second)),
                                      wanted.contains(pair) ? "lost" : "new"));
  }
}

}  // namespace

BuiltSystem summarise_topology(const TopologyContent& topology, bool has_no_salt) {
  BuiltSystem built;
  for (const auto& [name, copies] : topology.molecules) {
    add_molecules(name, copies, find_named(topology.types, name), has_no_salt, built);
  }
  return built;
}

int count_residues(const BuiltSystem& built) {
  std::ptrdiff_t count = 0;
  for (const auto& chain : built.chains) {
    count += std::ranges::count_if(
        chain, [](const BuiltResidue& residue) { return !is_cap({.name = residue.name}); });
  }
  return static_cast<int>(count);
}

Strings find_differences(const MolecularSystem& system, const BuiltSystem& built) {
  if (built.chains.size() != system.chains.size()) {
    return {fmt::format("it has {}, and not {}", count_of(std::ssize(built.chains), "chain"),
                        system.chains.size())};
  }
  Strings differences;
  for (std::size_t i = 0; i < built.chains.size(); ++i) {
    compare_chain(system.chains[i], built.chains[i], built.cyclic_chains.contains(i), differences);
  }
  if (differences.empty()) compare_disulfides(system, built, differences);
  for (const Ligand& ligand : system.ligands) {
    const BuiltLigand* own = find_named(built.ligands, ligand.name);
    if (own == nullptr || own->copies != std::ssize(ligand.copies)) {
      differences.push_back(fmt::format("it has {} of {}, and not {}", own == nullptr ? 0 : own->copies,
                                        ligand.name, ligand.copies.size()));
    } else if (std::abs(own->charge - ligand.charge.value_or(0)) > charge_tolerance) {
      differences.push_back(fmt::format("{} has a charge of {:+.2f}, and not {:+}", ligand.name, own->charge,
                                        ligand.charge.value_or(0)));
    }
  }
  for (const BuiltLigand& ligand : built.ligands) {
    if (find_named(system.ligands, ligand.name) == nullptr) {
      differences.push_back("it has gained " + ligand.name);
    }
  }
  return differences;
}

Strings chosen_histidines(const MolecularSystem& system, const BuiltSystem& built) {
  Strings labels;
  for (std::size_t chain = 0; chain < system.chains.size(); ++chain) {
    for (std::size_t i = 0; const SystemResidue& residue : system.chains[chain].residues) {
      const BuiltResidue& own = built.chains.at(chain).at(i++);
      if (residue.name == "HIS" && residue.state.empty()) {
        labels.push_back(label_of(residue) + " as " + histidine_state(own));
      }
    }
  }
  return labels;
}

}  // namespace molrun::preparation
