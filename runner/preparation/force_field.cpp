#include "preparation/force_field.hpp"

#include <algorithm>

#include "preparation/chemistry.hpp"
#include "preparation/structure_file.hpp"
#include "preparation/topology_file.hpp"
#include "support/error.hpp"

namespace molrun::preparation {
namespace {

constexpr std::int64_t most_force_field_bytes = 100'000'000;
constexpr const char* nucleotide_names = "A C G U DA DC DG DT";

// From words such as "NME:CT3", or "HYP" where the two names are the same.
void add_names(std::map<std::string, std::string>& table, const std::string& pairs) {
  for (const std::string& pair : words(pairs)) table[split(pair, ':').front()] = split(pair, ':').back();
}

void describe_own(ForceField& field) {
  const bool is_recent_amber = is_one_of(field.name, {"amber14sb", "amber19sb"});
  field.is_amber = field.name.starts_with("amber");
  field.is_charmm = field.name.starts_with("charmm");
  field.water = field.name == "amber19sb" ? "opc" : field.name == "charmm27" ? "tips3p" : "tip3p";
  add_names(field.ions, "NA K CS MG CA CL");
  if (field.is_charmm) {
    add_names(field.residues, std::string("ASH:ASPP GLH:GLUP NME:CT3 ") + nucleotide_names);
    add_names(field.ions, "ZN");
  } else if (!field.is_amber) {
    if (field.name == "oplsaa") field.water = "tip4p";
    add_names(field.residues, "NME:NAC NH2 AIB");
    add_names(field.ions, "LI RB");
    field.atoms["AIB"] = words("N CA C O CB1 CB2");
  } else {
    add_names(field.residues, "ASH GLH CYM NME NH2:NHE HYP");
    add_names(field.ions, "LI RB ZN");
    field.atoms["HYP"] = words(is_recent_amber ? "N CA C O CB CG CD OD1" : "N CA C O CB CG CD:CD2 OD1");
    if (is_recent_amber) field.atoms["NME"] = words("N CH3:C");
    if (!is_recent_amber) add_names(field.residues, nucleotide_names);
  }
}

// The atoms besides hydrogens of each residue in the .rtp files.
std::map<std::string, Strings> building_blocks(const ForceField& field) {
  std::map<std::string, Strings> blocks;
  std::string block;
  for (const auto& [name, text] : field.files) {
    if (name.extension() != ".rtp") continue;
    for_each_entry(text, [&](const std::string& section, const Strings& fields) {
      if (fields.empty() && section != lower_case(section)) block = section;
      if (section == "atoms" && !fields.empty() && !fields[0].starts_with('H')) {
        blocks[block].push_back(fields[0]);
      }
    });
  }
  return blocks;
}

// The first of the candidates that is among `known` becomes the name of `key`.
void choose_name(std::map<std::string, std::string>& table, const std::string& candidates,
                 const Strings& known) {
  for (const std::string& name : words(candidates)) {
    if (is_one_of(name, known)) table.emplace(words(candidates).front(), name);
  }
}

void describe_residues(ForceField& field) {
  const std::map<std::string, Strings> blocks = building_blocks(field);
  const Strings names = keys_of(blocks);
  for (const char* candidates : {"ASH ASPP", "GLH GLUP", "CYM", "NME CT3 NAC", "NH2 NHE"}) {
    choose_name(field.residues, candidates, names);
  }
  if (blocks.contains("DA") || blocks.contains("ADE")) add_names(field.residues, nucleotide_names);
  if (blocks.contains("NME") && is_one_of("C", blocks.at("NME"))) field.atoms["NME"] = words("N CH3:C");
  for (const auto& [name, atoms] : blocks) {
    if (name.size() == 3 && !is_amino_acid(name) && is_one_of("CA", atoms) && is_one_of("N", atoms)) {
      field.atoms[name] = atoms;
    }
  }
  if (field.atoms.contains("HYP")) std::ranges::replace(field.atoms.at("HYP"), "CD2", "CD:CD2");

  if (blocks.contains("DT") && is_one_of("C5M", blocks.at("DT"))) {
    for (const std::string& name : words(nucleotide_names)) {
      field.atoms[name] = words("OP1:O1P OP2:O2P C7:C5M");
    }
  }
}

void describe_folder(ForceField& field) {
  const auto text_of = [&](const char* name) {
    return field.files.contains(name) ? field.files.at(name) : "";
  };
  const std::string defines = lower_case(text_of("forcefield.itp"));
  field.is_amber = contains(defines, "_ff_amber");
  field.is_charmm = contains(defines, "_ff_charmm");
  for (const std::string& line : split(text_of("watermodels.dat"), '\n')) {
    if (words(line).empty() || line.starts_with(';')) continue;
    if (field.water.empty() || contains(line, ", recommended")) field.water = words(line).front();
  }
  if (field.is_charmm && field.files.contains("tips3p.itp")) field.water = "tips3p";

  describe_residues(field);

  Strings ions;
  for_each_entry(text_of("ions.itp") + text_of("ions_tip3p.itp"),
                 [&](const std::string& section, const Strings& fields) {
                   if (section == "moleculetype" && !fields.empty()) ions.push_back(fields[0]);
                 });
  for (const char* candidates :
       {"LI LIT", "NA SOD", "K POT", "RB RUB", "CS CES", "MG", "CA CAL", "ZN ZN2", "CL CLA"}) {
    choose_name(field.ions, candidates, ions);
  }
}

}  // namespace

ForceField load_force_field(const std::string& name) {
  const fs::path path = name;
  ForceField field{.name = path.extension() == ".ff" ? path.stem() : path.filename()};
  add_names(field.residues, "HID:HISD HIE:HISE HIP:HISH LYN:LYSN ACE");
  if (!path.is_absolute()) {
    describe_own(field);
    return field;
  }
  require_folder(path);
  if (!is_present(path / "forcefield.itp") || bytes_in(path) > most_force_field_bytes) {
    fail(Fault::usage, name + " is not a force field: it has no forcefield.itp, or is larger than 100 MB",
         "give the folder whose name ends in .ff");
  }
  for (const fs::path& file : fs::directory_iterator(path)) {
    if (fs::is_regular_file(file) && !file.filename().string().starts_with('.')) {
      field.files[file.filename()] = read_text(file);
    }
  }
  describe_folder(field);
  return field;
}

}  // namespace molrun::preparation
