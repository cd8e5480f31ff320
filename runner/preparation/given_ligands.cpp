#include "preparation/given_ligands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "preparation/ligand_files.hpp"
#include "preparation/neighbours.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"

namespace molrun::preparation {
namespace {

// In angstroms.
constexpr float farthest_pose = 8;
constexpr float closest_pose = 1.5F;

// The NAME: in front of a value of --ligand, if there is one, and the rest.
std::pair<std::string, std::string> split_name(const std::string& text) {
  // These two say how the recipe fold is to read the rest.
  if (text.starts_with("ccd:") || text.starts_with("smiles:")) return {"", text.substr(text.find(':') + 1)};
  const std::string name = Pattern("^([A-Za-z0-9]{1,5}):").find_in(text).value_or("");
  return {upper_case(name), text.substr(name.empty() ? 0 : name.size() + 1)};
}

// Null if there is none, or several.
template <typename Test>
Ligand* only_ligand(std::vector<Ligand>& ligands, const Test& test) {
  return std::ranges::count_if(ligands, test) == 1 ? &*std::ranges::find_if(ligands, test) : nullptr;
}

Ligand* ligand_named(std::vector<Ligand>& ligands, const std::string& name) {
  if (Ligand* ligand = find_named(ligands, name)) return ligand;
  return only_ligand(ligands, [&](const Ligand& ligand) { return is_named_in(ligand.copies[0][0], {name}); });
}

void describe_by_text(const std::string& text, Ligand* ligand, std::vector<Ligand>& ligands,
                      Changes& changes) {
  if (ligand == nullptr && ligand_named(ligands, text) != nullptr) return;  // its own code
  if (ligand == nullptr && std::ranges::count(ligands, text, &Ligand::description) > 0) {
    return;  // another copy
  }
  // Prediction engines name their ligands LIG1, LIG2 or LIG_B, LIG_C, in the order in which they were given.
  const auto predicted = std::ranges::find_if(ligands, [](const Ligand& each) {
    const std::string& name = each.copies[0][0].name;
    return name.size() > 3 && name.starts_with("LIG") && each.description.empty();
  });
  if (ligand == nullptr && predicted != ligands.end()) ligand = &*predicted;
  if (ligand == nullptr) {
    ligand = only_ligand(ligands, [](const Ligand& each) { return has_placeholder_name(each.copies[0][0]); });
  }
  if (ligand == nullptr) {
    ligand = only_ligand(ligands, [](const Ligand& each) { return each.copies[0][0].atoms.size() > 1; });
  }
  if (ligand == nullptr) {
    fail(Fault::usage,
         ligands.empty() ? "the structure has no ligand for it, and molrun does not dock"
                         : "it is not clear which ligand that is",
         ligands.empty() ? "give an sdf, mol or mol2 file with the ligand's pose in this structure"
                         : "put its name in front, as in --ligand '" + ligands[0].name + ":" + text + "'");
  }
  ligand->description = text;
  changes.add("ligand", "the bond orders of " + ligand->name + " are those of " + text);
}

void require_sound_pose(const SystemResidue& pose, const Molecules& molecules,
                        const std::vector<Ligand>& ligands) {
  Neighbours<PlacedAtom> atoms(farthest_pose);
  for (const Polymer& polymer : molecules.polymers) add_atoms(atoms, polymer.residues, 0);
  for (const Ligand& ligand : ligands) {
    for (const LigandCopy& copy : ligand.copies) add_atoms(atoms, copy, 1);
  }
  bool is_near = false;
  for_each_contact({pose}, atoms, [&](const PlacedAtom& own, const PlacedAtom& other, float length) {
    is_near = true;
    if (length > closest_pose) return;
    fail(Fault::usage,
         fmt::format("its {} is {:.2f} Å from {}", printable(own.atom->name), length, label_of(other)),
         other.molecule == 1
             ? "if it is to replace that ligand, add --leave-out " + printable(other.residue->name)
             : "give the ligand with the coordinates of its pose in this structure, as a docking program "
               "writes them");
  });
  const auto is_flat = [](const SystemAtom& atom) { return atom.position.z == 0; };
  if (is_near && (pose.atoms.size() < 4 || !std::ranges::all_of(pose.atoms, is_flat))) return;
  fail(Fault::usage,
       is_near ? "it is a flat drawing, with no 3D coordinates" : "it lies nowhere near the structure",
       "give the ligand with the coordinates of its pose in this structure, as a docking program writes "
       "them; molrun does not dock");
}

Ligand& add_in_own_pose(SystemResidue pose, const std::string& name, const fs::path& path,
                        const Molecules& molecules, std::vector<Ligand>& ligands, Changes& changes) {
  require_sound_pose(pose, molecules, ligands);
  pose.name = pose.file_name = name;
  pose.number = 1;
  changes.add("ligand",
              name + " is added, in the pose that it has in " + printable(path.filename().string()));
  return ligands.emplace_back(Ligand{.name = name, .copies = {{pose}}});
}

void describe_by_file(const fs::path& path, Ligand* ligand, const Molecules& molecules,
                      std::vector<Ligand>& ligands, Changes& changes) {
  const MoleculeFile molecule = read_molecule_file(path);
  if (molecule.has_more) {
    changes.add("ligand", "only the first molecule of a file is taken", printable(path.filename().string()));
  }
  if (ligand == nullptr) {
    // The structure may lack some of its atoms.
    ligand = only_ligand(ligands, [&](const Ligand& each) {
      const std::multiset<std::string> own = elements_of(each.copies[0]);
      const std::multiset<std::string> all = elements_of({molecule.atoms});
      return each.description.empty() && each.source == ParameterSource::generated &&
             (own == all || (has_placeholder_name(each.copies[0][0]) && std::ranges::includes(all, own)));
    });
  }
  if (ligand != nullptr) {
    changes.add("ligand", fmt::format("{} keeps its pose in the structure, and has the bond orders of {}",
                                      ligand->name, printable(path.filename().string())));
  } else {
    ligand = &add_in_own_pose(molecule.atoms, free_name("LIG", ligands), path, molecules, ligands, changes);
  }
  ligand->description = molecule.text;
  ligand->format = molecule.format;
}

void take_itp(const fs::path& path, Ligand* ligand, const Molecules& molecules, std::vector<Ligand>& ligands,
              Changes& changes, std::vector<fs::path>& files) {
  const LigandTopology topology = read_ligand_topology(path, files);
  if (ligand == nullptr) ligand = ligand_named(ligands, topology.name);
  if (ligand == nullptr) ligand = ligand_named(ligands, topology.residue_name);
  const auto is_whole = [&](const LigandCopy& copy) { return fits_topology(copy[0], topology); };
  if (ligand == nullptr) {
    ligand = only_ligand(ligands, [&](const Ligand& each) {
      return is_whole(each.copies[0]) ||
             (topology.pose && elements_of(each.copies[0]) == elements_of({*topology.pose}));
    });
  }
  if (ligand == nullptr || !std::ranges::all_of(ligand->copies, is_whole)) {
    if (!topology.pose || (ligand != nullptr && ligand->copies.size() > 1)) {
      fail(Fault::usage,
           fmt::format("there are no coordinates for all {} of each {} that fit its bonds",
                       count_of(std::ssize(topology.atom_names), "atom"), topology.name),
           "put it into the structure with its hydrogens and these atom names; or, for one copy, put " +
               path.stem().string() + ".gro beside the itp file");
    }
    if (ligand != nullptr) {
      changes.add("ligand", "a ligand gives way to the one of " + printable(path.filename().string()),
                  label_of(ligand->copies[0]));
      ligands.erase(ligands.begin() + (ligand - ligands.data()));
    }
    ligand = &add_in_own_pose(*topology.pose, topology.residue_name, path, molecules, ligands, changes);
  }
  ligand->name = topology.name;
  ligand->source = ParameterSource::given;
  ligand->charge = topology.charge;
  ligand->atom_names = topology.atom_names;
  ligand->types_itp = topology.types;
  ligand->molecule_itp = topology.molecule;
  ligand->residue_name = topology.residue_name;
  changes.add("ligand", fmt::format("{} has the parameters of {}, with a charge of {:+}", topology.name,
                                    printable(path.filename().string()), topology.charge));
}

}  // namespace

fs::path file_of_ligand(const std::string& text) {
  const fs::path path = split_name(text).second;
  const Strings endings = words(".sdf .sd .mol .mol2 .itp .pdb .pdbqt .gro .top .str .cif .smi");
  return is_one_of(lower_case(path.extension().string()), endings) || path.is_absolute() ? path : "";
}

void add_given_ligand(const std::string& text, const Molecules& molecules, std::vector<Ligand>& ligands,
                      Changes& changes, std::vector<fs::path>& files) {
  at_place("--ligand " + text, [&] {
    const auto [name, rest] = split_name(text);
    Ligand* ligand = name.empty() ? nullptr : ligand_named(ligands, name);
    if (!name.empty() && ligand == nullptr) {
      fail(Fault::usage, "the structure has no ligand " + name, suggest(name, names_of(ligands)));
    }
    const fs::path path = file_of_ligand(text);
    if (path.empty()) return describe_by_text(rest, ligand, ligands, changes);
    require_file(path);
    files.push_back(path);
    if (lower_case(path.extension().string()) == ".itp") {
      return take_itp(path, ligand, molecules, ligands, changes, files);
    }
    describe_by_file(path, ligand, molecules, ligands, changes);
  });
}

std::multiset<std::string> elements_of(const LigandCopy& copy) {
  std::multiset<std::string> elements;
  for (const SystemResidue& residue : copy) {
    for (const SystemAtom& atom : residue.atoms) elements.insert(atom.element);
  }
  return elements;
}

bool has_placeholder_name(const SystemResidue& residue) {
  return residue.name.empty() || residue.name.starts_with("LIG") ||
         is_one_of(residue.name, {"UNL", "UNK", "MOL", "DRG", "INH", "<0>"});
}

std::string free_name(const std::string& wanted, const std::vector<Ligand>& ligands) {
  std::string base = wanted;
  std::erase_if(base, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  if (base.empty()) base = "LIG";
  std::string name = base.substr(0, 5);
  for (int number = 2; find_named(ligands, name) != nullptr; ++number) {
    name = base.substr(0, 3) + std::to_string(number);
  }
  return name;
}

}  // namespace molrun::preparation
