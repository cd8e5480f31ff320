#include "preparation/step_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "preparation/chemistry.hpp"
#include "preparation/given_ligands.hpp"
#include "preparation/neighbours.hpp"
#include "preparation/protonation.hpp"
#include "support/json.hpp"

namespace molrun::preparation {
namespace {

constexpr float pocket_radius = 12;  // angstroms around a ligand

std::string name_for_pdb2gmx(const SystemResidue& residue, const ForceField& field) {
  const auto own = field.residues.find(residue.state.empty() ? residue.name : residue.state);
  return own != field.residues.end() ? own->second : residue.name;
}

std::string name_for_pdb2gmx(const SystemAtom& atom, const SystemResidue& residue, const ForceField& field) {
  for (const std::string& entry :
       field.atoms.contains(residue.name) ? field.atoms.at(residue.name) : Strings{}) {
    if (entry.starts_with(atom.name + ":")) return entry.substr(atom.name.size() + 1);
  }
  return is_water(residue.name) ? "O" : atom.name;
}

Json position_json(Vec3 position) {
  const auto rounded = [](float value) { return std::round(static_cast<double>(value) * 1e4) / 1e4; };
  return {rounded(position.x), rounded(position.y), rounded(position.z)};
}

Json atoms_json(const LigandCopy& copy) {
  Json atoms = Json::array();
  for (std::size_t part = 0; part < copy.size(); ++part) {
    for (const auto* list : {&copy[part].atoms, &copy[part].hydrogens}) {
      for (const SystemAtom& atom : *list) {
        atoms.push_back({{"name", printable(atom.name)},
                         {"element", list == &copy[part].atoms ? atom.element : "H"},
                         {"part", part},
                         {"position", position_json(atom.position)}});
      }
    }
  }
  return atoms;
}

}  // namespace

std::string pdb_for_pdb2gmx(const MolecularSystem& system, const ForceField& force_field) {
  std::string text;
  int serial = 0;
  const auto write = [&](const SystemResidue& residue, char chain, int number) {
    for (const SystemAtom& atom : residue.atoms) {
      const std::string name = name_for_pdb2gmx(atom, residue, force_field);
      text += fmt::format("ATOM  {:5} {:<4} {:<4}{}{:4}{}   {:8.3f}{:8.3f}{:8.3f}  {}.00  0.00\n",
                          ++serial % 100'000, (name.size() < 4 ? " " : "") + name,
                          fmt::format("{:>3}", name_for_pdb2gmx(residue, force_field)), chain,
                          number < -999 ? 0 : number % 10'000, residue.insertion_code, atom.position.x,
                          atom.position.y, atom.position.z, atom.is_missing ? 0 : 1);
    }
  };
  for (const SystemChain& chain : system.chains) {
    for (const SystemResidue& residue : chain.residues) write(residue, chain.letter, residue.number);
    text += "TER\n";
  }
  for (int number = 0; const SystemResidue& water : system.waters) write(water, ' ', ++number);
  return text + "END\n";
}

std::string residue_types(const MolecularSystem& system, const ForceField& force_field) {
  std::map<std::string, std::string> types{{"HOH", "Water"}, {"SOL", "Water"}};
  for (const std::string& name : words("CYS2 CYSH CYX LYSH HISD HISE HISH HID HIE HIP HSD HSE HSP")) {
    types[name] = "Protein";
  }
  for (const SystemChain& chain : system.chains) {
    for (const SystemResidue& residue : chain.residues) {
      types[name_for_pdb2gmx(residue, force_field)] = !chain.is_nucleic          ? "Protein"
                                                      : residue.name.size() == 2 ? "DNA"
                                                                                 : "RNA";
    }
  }
  for (const auto& [state, name] : force_field.residues) {
    if (!is_nucleotide(state)) types[name] = "Protein";
  }
  std::string text;
  for (const auto& [name, type] : types) text += fmt::format("{} {}\n", name, type);
  return text;
}

std::string repair_job(const MolecularSystem& system, const PreparationOptions& options) {
  const ForceField& field = options.force_field;
  const std::multimap<std::string, std::string> states{{"ASP", "ASH"}, {"GLU", "GLH"}, {"HIS", "HID"},
                                                       {"HIS", "HIE"}, {"HIS", "HIP"}, {"LYS", "LYN"},
                                                       {"CYS", "CYM"}};
  Json chains = Json::array();
  for (std::size_t chain = 0; chain < system.chains.size(); ++chain) {
    Json residues = Json::array();
    for (const SystemResidue& residue : system.chains[chain].residues) {
      Json names = Json::object();
      for (auto [state, end] = states.equal_range(residue.name); state != end; ++state) {
        if (can_have_state(state->second, system, {chain, residues.size()}, field)) {
          names[state->second] = field.residues.at(state->second);
        }
      }
      residues.push_back({{"name", atoms_of(residue.name).empty() ? parent_of(residue) : residue.name},
                          {"label", label_of(residue)},
                          {"atoms", names_of(residue.atoms)},
                          {"is_settled", !residue.state.empty() || atoms_of(residue.name).empty()},
                          {"states", names}});
    }
    chains.push_back(residues);
  }
  Json ligands = Json::array();
  for (const Ligand& ligand : system.ligands) {
    for (const LigandCopy& copy : ligand.copies) {
      ligands.push_back({{"name", printable(copy[0].name)}, {"atoms", atoms_json(copy)}});
    }
  }
  return dump({{"ph", options.ph}, {"chains", chains}, {"ligands", ligands}});
}

std::string ligand_job(const Ligand& ligand, const MolecularSystem& system, const PreparationOptions& options,
                       const std::string& water) {
  Neighbours<PlacedAtom> own(pocket_radius);
  Json copies = Json::array();
  for (const LigandCopy& copy : ligand.copies) {
    add_atoms(own, copy, 0);
    copies.push_back({{"label", label_of(copy)}, {"number", copy[0].number}, {"atoms", atoms_json(copy)}});
  }
  Json pocket = Json::array();
  for (const SystemChain& chain : system.chains) {
    for (const SystemResidue& residue : chain.residues) {
      for (const SystemAtom& atom : residue.atoms) {
        bool is_near = false;
        own.for_each_near(atom.position,
                          [&](const PlacedAtom& /*other*/, float /*length*/) { is_near = true; });
        if (is_near && !atom.is_missing) pocket.push_back(position_json(atom.position));
      }
    }
  }
  Strings codes = has_placeholder_name(ligand.copies[0][0]) ? Strings{} : names_of(ligand.copies[0]);
  std::ranges::transform(codes, codes.begin(), printable);
  return dump({{"name", ligand.name},
               {"codes", codes},
               {"description", printable(ligand.description)},
               {"format", ligand.format},
               {"ph", options.ph.value_or(7)},
               {"water", water},
               {"copies", copies},
               {"pocket", pocket}});
}

std::string gro_of(const Ligand& ligand) {
  std::string lines;
  int serial = 0;
  for (const LigandCopy& copy : ligand.copies) {
    const SystemResidue& residue = copy[0];
    std::vector<SystemAtom> atoms = residue.atoms;
    std::ranges::copy(residue.hydrogens, std::back_inserter(atoms));
    const bool is_ion = ligand.source == ParameterSource::force_field;
    for (const std::string& name : is_ion ? Strings{ligand.name} : ligand.atom_names) {
      const Vec3 position =
          0.1F * std::ranges::find(atoms, is_ion ? atoms[0].name : name, &SystemAtom::name)->position;
      lines +=
          fmt::format("{:5}{:<5.5}{:>5.5}{:5}{:8.3f}{:8.3f}{:8.3f}\n", std::abs(residue.number % 100'000),
                      ligand.name, name, ++serial % 100'000, position.x, position.y, position.z);
    }
  }
  return fmt::format("{}\n{}\n{}0 0 0\n", ligand.name, serial, lines);
}

}  // namespace molrun::preparation
