#include "preparation/ligand_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "preparation/structure_file.hpp"
#include "preparation/topology_file.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"

namespace molrun::preparation {
namespace {

[[noreturn]] void reject_molecule(const std::string& why) {
  fail(Fault::usage, why, "give an sdf, mol or mol2 file with three-dimensional coordinates, or an itp file");
}

void add_molecule_atom(SystemResidue& residue, const std::string& name, const std::string& symbol,
                       const Strings& position) {
  const auto coordinate = [&](std::size_t axis) {
    const auto value = parse_number(trim(position.at(axis)));
    if (!value || std::abs(*value) > 1e5) reject_molecule("damaged: an atom has no position");
    return static_cast<float>(*value);
  };
  const std::string element = upper_case(symbol.substr(0, 1)) + lower_case(symbol.substr(1));
  (element == "H" ? residue.hydrogens : residue.atoms)
      .push_back({name, element, {coordinate(0), coordinate(1), coordinate(2)}});
}

// Its atoms have no names, and get their element and number.
SystemResidue parse_mol(const Strings& lines) {
  const auto counts = std::ranges::find_if(
      lines, [](const std::string& line) { return contains(line, "V2000") || contains(line, "V3000"); });
  if (counts == lines.end()) reject_molecule("it is not an sdf, mol or mol2 file");
  SystemResidue residue;
  const bool is_extended = contains(*counts, "V3000");
  auto line = is_extended ? std::ranges::find(lines, "M  V30 BEGIN ATOM") : counts;
  const std::int64_t count = is_extended ? std::ranges::find(lines, "M  V30 END ATOM") - line - 1
                                         : parse_integer(trim(counts->substr(0, 3))).value_or(0);
  if (count >= lines.end() - line) reject_molecule("it is cut short");
  for (std::int64_t number = 1; number <= count; ++number) {
    ++line;
    const Strings fields = is_extended || line->size() < 32 ? words(*line)
                                                            : Strings{"",
                                                                      "",
                                                                      "",
                                                                      std::string(trim(line->substr(31, 3))),
                                                                      line->substr(0, 10),
                                                                      line->substr(10, 10),
                                                                      line->substr(20, 10)};
    if (fields.size() < 7 || fields[3].empty()) reject_molecule("damaged: " + printable(*line));
    add_molecule_atom(residue, upper_case(fields[3]) + std::to_string(number), fields[3],
                      {fields[4], fields[5], fields[6]});
  }
  return residue;
}

// Its types are Sybyl's, such as C.ar, or else a force field's, and the name then has to tell the element.
SystemResidue parse_mol2(const Strings& lines) {
  SystemResidue residue;
  bool is_in_atoms = false;
  for (const std::string& line : lines) {
    if (line.starts_with("@<TRIPOS>")) is_in_atoms = line.starts_with("@<TRIPOS>ATOM");
    const Strings fields = words(line);
    if (!is_in_atoms || fields.size() < 6) continue;
    const std::string type = split(fields[5], '.').front();
    const bool is_halogen = is_one_of(lower_case(type), {"cl", "br"});
    if (type.empty()) reject_molecule("damaged: " + printable(line));
    add_molecule_atom(residue, fields[1], type != lower_case(type) || is_halogen ? type : type.substr(0, 1),
                      {fields[2], fields[3], fields[4]});
  }
  return residue;
}

std::optional<SystemResidue> read_pose(const fs::path& itp, const LigandTopology& topology,
                                       std::vector<fs::path>& files) {
  for (const char* ending : {".gro", ".pdb", "_ini.pdb", ".mol2"}) {  // CGenFF's script writes the third
    const fs::path path = itp.parent_path() / (itp.stem().string() + ending);
    if (!is_present(path)) continue;
    Changes ignored;
    SystemResidue pose = path.extension() == ".mol2" ? read_molecule_file(path).atoms
                                                     : read_structure_file(path, "", ignored).residues.at(0);
    if (!fits_topology(pose, topology)) continue;
    files.push_back(path);
    return pose;
  }
  return std::nullopt;
}

// Programs often put the atom types of all ligands into a file of their own.
std::string types_beside(const fs::path& itp, const std::set<std::string>& wanted,
                         std::vector<fs::path>& files) {
  std::set<fs::path> paths{fs::directory_iterator(itp.parent_path()), {}};
  for (const fs::path& path : paths) {
    if (!is_one_of(path.extension().string(), {".itp", ".prm"}) || !fs::is_regular_file(path)) continue;
    std::string text = read_text(path);
    bool has_molecule = false;
    bool is_wanted = path.stem() == itp.stem();
    for_each_entry(text, [&](const std::string& section, const Strings& fields) {
      has_molecule |= is_one_of(section, {"moleculetype", "defaults", "position_restraints"});
      is_wanted |= section == "atomtypes" && !fields.empty() && wanted.contains(fields[0]);
    });
    if (has_molecule || !is_wanted) continue;
    files.push_back(path);
    return text;
  }
  return "";
}

std::string restraints_for(const MoleculeType& molecule) {
  std::string text = "\n#ifdef POSRES\n[ position_restraints ]\n";
  for (std::size_t i = 0; i < molecule.atoms.size(); ++i) {
    if (!is_hydrogen(molecule.atoms[i])) text += fmt::format("{} 1 1000 1000 1000\n", i + 1);
  }
  return text + "#endif\n";
}

}  // namespace

MoleculeFile read_molecule_file(const fs::path& path) {
  const std::string text = read_text(path);
  const std::size_t first = text.find("@<TRIPOS>MOLECULE");
  const bool is_mol2 = first != std::string::npos;
  const std::size_t end = is_mol2 ? text.find("@<TRIPOS>MOLECULE", first + 1) : text.find("\n$$$$");
  MoleculeFile file{.text = text.substr(0, end) + "\n", .format = is_mol2 ? "mol2" : "sdf"};
  file.has_more = end != std::string::npos && (is_mol2 || text.find("M  END", end) != std::string::npos);
  file.atoms = is_mol2 ? parse_mol2(split(file.text, '\n')) : parse_mol(split(file.text, '\n'));
  if (file.atoms.atoms.empty()) reject_molecule("it holds no atoms");
  return file;
}

bool fits_topology(const SystemResidue& residue, const LigandTopology& topology) {
  std::vector<SystemAtom> atoms;
  for (const std::string& name : topology.atom_names) {
    const SystemAtom* hydrogen = find_named(residue.hydrogens, name);
    const SystemAtom* atom = hydrogen != nullptr ? hydrogen : find_atom(residue, name);
    if (atom == nullptr) return false;
    atoms.push_back(*atom);
  }
  return std::ranges::all_of(topology.bonds, [&](const auto& bond) {
    const bool has_hydrogen = atoms[bond.first].element == "H" || atoms[bond.second].element == "H";
    return distance(atoms[bond.first].position, atoms[bond.second].position) < (has_hydrogen ? 1.5F : 2.25F);
  });
}

LigandTopology read_ligand_topology(const fs::path& path, std::vector<fs::path>& files) {
  const StandaloneTopology whole = read_with_includes(path);
  for (const auto& included : whole.includes) files.push_back(included.first);
  const std::vector<MoleculeType> molecules = parse_topology(whole.text).types;
  if (molecules.size() != 1 || molecules[0].atoms.empty()) {
    fail(Fault::usage, "it has " + count_of(std::ssize(molecules), "molecule type"),
         "give the itp file of one ligand");
  }
  const MoleculeType& molecule = molecules[0];
  LigandTopology topology{.name = molecule.name,
                          .residue_name = molecule.atoms[0].residue,
                          .atom_names = names_of(molecule.atoms)};
  if (std::set(topology.atom_names.begin(), topology.atom_names.end()).size() < molecule.atoms.size()) {
    fail(Fault::usage, "two of its atoms have the same name, so they cannot be matched with coordinates",
         "give each atom a name of its own");
  }
  if (!Pattern(R"(^[\w.+-]+$)", Pattern::Use::match).matches(topology.name)) {
    fail(Fault::usage, "its molecule type is named " + printable(topology.name),
         "rename it, with letters and digits");
  }
  double charge = 0;
  std::set<std::string> types;
  for (const TopologyAtom& atom : molecule.atoms) {
    charge += atom.charge;
    types.insert(atom.type);
  }
  topology.charge = static_cast<int>(std::lround(charge));
  if (std::abs(charge - topology.charge) > 0.02) {
    fail(Fault::usage, fmt::format("its charges add up to {:.3f}", charge),
         "correct them, so that the sum is a whole number");
  }
  for (const std::string& line : split(whole.text, '\n')) {
    (topology.molecule.empty() && section_of(line) != "moleculetype" ? topology.types : topology.molecule) +=
        line + "\n";
  }
  if (!contains(topology.types, "atomtypes")) topology.types += types_beside(path, types, files);
  if (!contains(topology.molecule, "position_restraints")) topology.molecule += restraints_for(molecule);
  topology.bonds = molecule.bonds;
  topology.pose = read_pose(path, topology, files);
  return topology;
}

}  // namespace molrun::preparation
