#include "preparation/ligands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "preparation/chemistry.hpp"
#include "preparation/given_ligands.hpp"
#include "preparation/neighbours.hpp"
#include "support/error.hpp"

namespace molrun::preparation {
namespace {

constexpr float contact_distance = 4.5F;  // in angstroms
constexpr float longest_bond_to_ion = 3.2F;

Neighbours<PlacedAtom> index_polymers(const std::vector<Polymer>& polymers) {
  Neighbours<PlacedAtom> atoms(contact_distance);
  for (std::size_t i = 0; i < polymers.size(); ++i) add_atoms(atoms, polymers[i].residues, i);
  return atoms;
}

std::size_t count_atoms(const LigandCopy& copy) {
  std::size_t count = 0;
  for (const SystemResidue& residue : copy) count += residue.atoms.size();
  return count;
}

bool is_named_in(const LigandCopy& copy, const Strings& names) {
  return std::ranges::any_of(copy, [&](const SystemResidue& residue) { return is_named_in(residue, names); });
}

// Decides on each molecule that is no polymer or water.
class LigandChooser {
 public:
  LigandChooser(const Molecules& molecules, const PreparationOptions& options, Changes& changes)
      : options_(options),
        changes_(changes),
        polymers_(index_polymers(molecules.polymers)),
        keep_(options.keep) {
    for (const std::string& text : options.ligands) keep_.push_back(text.substr(0, text.find(':')));
  }

  void consider(const LigandCopy& copy, bool is_in_membrane) {
    const std::string reason =
        is_named_in(copy, keep_) || (is_one_of("all", keep_) && !is_named_in(copy, options_.leave_out))
            ? ""
            : why_left_out(copy, is_in_membrane);
    if (!reason.empty()) {
      changes_.add("left_out", reason, label_of(copy));
      return;
    }
    Strings names = names_of(copy);
    // Programs give that name to every ligand.
    if (has_placeholder_name(copy[0])) std::ranges::copy(elements_of(copy), std::back_inserter(names));
    const auto [entry, is_new] = places_.try_emplace(join(names, "-"), ligands.size());
    if (is_new) ligands.push_back({.name = free_name(names[0], ligands)});
    ligands[entry->second].copies.push_back(copy);
  }

  // Takes the force field's own parameters for an ion, or notes why there can be none.
  void find_parameters(Ligand& ligand) {
    const std::string& name = ligand.copies[0][0].name;
    const ForceField& field = options_.force_field;
    if (ligand.source == ParameterSource::generated && count_atoms(ligand.copies[0]) == 1 &&
        field.ions.contains(name)) {
      ligand.name = field.ions.at(name);
      ligand.source = ParameterSource::force_field;
      ligand.charge = charge_of_common_ion(name);
    } else if (ligand.source == ParameterSource::generated && count_atoms(ligand.copies[0]) == 1) {
      ligand.name += "_ion";  // some force fields have a molecule type of the bare name
    }
    for (const LigandCopy& copy : ligand.copies) {
      std::string obstacle = bond_to_polymer(copy);
      if (obstacle.empty() && ligand.source == ParameterSource::generated) {
        obstacle = why_not_generated(copy, ligand);
      }
      if (obstacle.empty()) continue;
      const auto is_own = [](const SystemResidue& residue) { return atoms_of(residue.name).empty(); };
      const auto own = std::ranges::find_if(copy, is_own);
      refuse(obstacle, own != copy.end() ? *own : copy[0]);
    }
  }

  void refuse(const std::string& obstacle, const SystemResidue& residue) {
    obstacles_.push_back(obstacle);
    if (!is_one_of(printable(residue.name), refused_)) refused_.push_back(printable(residue.name));
  }

  void require_no_obstacle() const {
    if (obstacles_.empty()) return;
    Strings names = options_.leave_out;
    append(names, refused_);
    Strings shown = obstacles_;
    if (constexpr std::size_t most = 4; shown.size() > most) {
      shown.resize(most);
      shown.push_back(fmt::format("and {} more", obstacles_.size() - most));
    }
    fail(Fault::usage, "molrun cannot build a reliable topology for these parts: " + join(shown, "; "),
         "remove them with --leave-out " + join(names, ",") +
             "; or build the system elsewhere, as with CHARMM-GUI, and give molrun its folder");
  }

  std::vector<Ligand> ligands;

 private:
  [[nodiscard]] std::string why_left_out(const LigandCopy& copy, bool is_in_membrane) const {
    if (is_named_in(copy, options_.leave_out) || is_one_of("all", options_.leave_out)) {
      return "left out, as asked";
    }
    const std::string& name = copy[0].name;
    if (copy.size() > 1) return "";
    if (is_additive(name)) return "additives of the crystallisation are left out, unless --keep names them";
    if (is_in_membrane && is_lipid(name)) {
      return "lipids are left out with the membrane, unless --keep names them";
    }
    if (charge_of_common_ion(name) != 1) return "";
    bool is_bound = false;
    for_each_contact(copy, polymers_, [&](const PlacedAtom& /*own*/, const PlacedAtom& other, float length) {
      is_bound |= length < longest_bond_to_ion && other.atom->element != "C";
    });
    return is_bound ? "" : "ions of the solvent are left out, unless --keep names them";
  }

  [[nodiscard]] std::string bond_to_polymer(const LigandCopy& copy) const {
    std::string bond;
    for_each_contact(copy, polymers_, [&](const PlacedAtom& own, const PlacedAtom& other, float length) {
      if (!bond.empty() || is_metal(own.atom->element) || !are_bonded(*own.atom, *other.atom)) return;
      bond = fmt::format("{} is {}, by a bond of {:.2f} Å from its {} to {}", label_of(copy),
                         is_sugar(own.residue->name) ? "a glycan" : "a covalent ligand", length,
                         printable(own.atom->name), label_of(other));
    });
    return bond;
  }

  [[nodiscard]] static std::string bond_to_metal(const LigandCopy& copy) {
    Neighbours<PlacedAtom> atoms(3);
    add_atoms(atoms, copy, 0);
    std::string bond;
    for_each_contact(copy, atoms, [&](const PlacedAtom& own, const PlacedAtom& other, float length) {
      if (!bond.empty() || own.atom == other.atom || !is_metal(own.atom->element) ||
          !(is_metal(other.atom->element) || are_bonded(*own.atom, *other.atom))) {
        return;
      }
      bond = fmt::format("{} is a cluster or complex of a metal, with a bond of {:.2f} Å from {} to {}",
                         label_of(copy), length, printable(own.atom->name), printable(other.atom->name));
    });
    return bond;
  }

  [[nodiscard]] std::string why_not_generated(const LigandCopy& copy, const Ligand& ligand) const {
    if (count_atoms(copy) > most_ligand_atoms) {
      return fmt::format("{} has over {} atoms besides hydrogens", label_of(copy), most_ligand_atoms);
    }
    if (std::string bond = bond_to_metal(copy); !bond.empty()) return bond;
    if (!options_.force_field.is_amber) {
      return fmt::format(
          "{} has no parameters for {}, and those that molrun makes suit only Amber's force fields, "
          "so it needs --ligand with an itp file",
          options_.force_field.name, label_of(copy));
    }
    for (const SystemResidue& residue : copy) {
      for (const SystemAtom& atom : count_atoms(copy) > 1 ? residue.atoms : std::vector<SystemAtom>{}) {
        if (is_one_of(atom.element, {"C", "N", "O", "S", "P", "F", "Cl", "Br", "I"})) continue;
        return fmt::format("GAFF2 has no parameters for the {} of {}", atom.element, label_of(copy));
      }
    }
    if (ligand.description.empty() && has_placeholder_name(copy[0]) && copy[0].hydrogens.empty()) {
      return fmt::format("the bond orders of {} are unknown, unless --ligand {}:SMILES or a file gives them",
                         label_of(copy), ligand.name);
    }
    return "";
  }

  const PreparationOptions& options_;
  Changes& changes_;
  Neighbours<PlacedAtom> polymers_;
  Strings keep_;
  std::map<std::string, std::size_t> places_;  // in `ligands`, by the names of a copy's residues
  Strings obstacles_;
  Strings refused_;
};

// A misspelt name would otherwise have no effect, and neither would that of a standard residue of a chain.
void warn_of_absent_names(const Molecules& molecules, const StructureFile& file,
                          const PreparationOptions& options, Changes& changes) {
  for (const auto& [option, names] :
       {std::pair("--keep", options.keep), {"--leave-out", options.leave_out}}) {
    for (const std::string& name : names) {
      const auto has_it = [&](const SystemResidue& residue) { return is_named_in(residue, {name}); };
      const auto keeps_it = [&](const Polymer& polymer) {
        return std::ranges::any_of(polymer.residues, [&](const SystemResidue& residue) {
          return has_it(residue) && !is_cap(residue) && !standard_name_of(residue, file).empty();
        });
      };
      if (is_one_of(name, options.keep) && is_one_of(name, options.leave_out)) {
        fail(Fault::usage, "both --keep and --leave-out name " + name, "name it in one of them");
      }
      if (name != "all" && std::ranges::none_of(file.residues, has_it)) {
        changes.add("option", std::string(option) + " names what the file does not have", name).is_warning =
            true;
      } else if (std::ranges::any_of(molecules.polymers, keeps_it)) {
        changes.add("option", std::string(option) + " has no effect on the residues of a chain", name)
            .is_warning = true;
      }
    }
  }
}

// Those of a deposited entry are mostly the habit of the program that refined it.
void drop_hydrogens(Ligand& ligand) {
  for (LigandCopy& copy : ligand.copies) {
    for (SystemResidue& residue : copy) {
      if (ligand.source != ParameterSource::given && !has_placeholder_name(residue)) {
        residue.hydrogens.clear();
      }
    }
  }
}

}  // namespace

void select_chains(Molecules& molecules, const Strings& chains, Changes& changes) {
  if (chains.empty()) return;
  std::set<std::string> ids;
  for (const Polymer& polymer : molecules.polymers) ids.insert(polymer.residues[0].chain);
  std::set<std::string> known = ids;
  for (const LigandCopy& copy : molecules.others) known.insert(copy[0].chain);
  for (const std::string& id : chains) {
    if (known.contains(id)) continue;
    fail(Fault::usage, "--chains: it has no chain '" + id + "'",
         ids == std::set<std::string>{""}
             ? "its chains have no ids"
             : "choose from: " + printable(join({ids.begin(), ids.end()}, ", ")));
  }
  std::erase_if(molecules.polymers,
                [&](const Polymer& polymer) { return !is_one_of(polymer.residues[0].chain, chains); });
  for (const std::string& id : ids) {
    if (!is_one_of(id, chains)) changes.add("chains", "left out, as --chains asks", "chain " + printable(id));
  }
  const Neighbours<PlacedAtom> kept = index_polymers(molecules.polymers);
  const auto is_apart = [&](const LigandCopy& copy) {
    bool touches = is_one_of(copy[0].chain, chains);
    for_each_contact(
        copy, kept,
        [&](const PlacedAtom& /*own*/, const PlacedAtom& /*other*/, float /*length*/) { touches = true; });
    return !touches;
  };
  std::erase_if(molecules.others, [&](const LigandCopy& copy) {
    if (is_apart(copy)) changes.add("left_out", "left out with its chain", label_of(copy));
    return is_apart(copy);
  });
  std::erase_if(molecules.waters, [&](const SystemResidue& water) { return is_apart({water}); });
}

std::vector<Ligand> choose_ligands(const Molecules& molecules, const StructureFile& file,
                                   const PreparationOptions& options, bool is_in_membrane, Changes& changes,
                                   std::vector<fs::path>& files) {
  warn_of_absent_names(molecules, file, options, changes);
  LigandChooser chooser(molecules, options, changes);
  for (const LigandCopy& copy : molecules.others) chooser.consider(copy, is_in_membrane);
  for (const std::string& text : options.ligands) {
    add_given_ligand(text, molecules, chooser.ligands, changes, files);
  }
  for (Ligand& ligand : chooser.ligands) chooser.find_parameters(ligand);
  for (const Polymer& polymer : molecules.polymers) {
    for (const SystemResidue& residue : polymer.residues) {
      if (!standard_name_of(residue, file).empty() || is_named_in(residue, options.leave_out)) continue;
      chooser.refuse(label_of(residue) + " is bonded into its chain, and derives from no standard residue",
                     residue);
    }
  }
  chooser.require_no_obstacle();
  if (file.is_experimental) std::ranges::for_each(chooser.ligands, drop_hydrogens);
  return std::move(chooser.ligands);
}

}  // namespace molrun::preparation
