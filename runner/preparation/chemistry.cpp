#include "preparation/chemistry.hpp"

#include <gemmi/elem.hpp>
#include <gemmi/resinfo.hpp>

#include <algorithm>
#include <map>

namespace molrun::preparation {
namespace {

const std::map<std::string, std::string>& side_chains() {
  static const std::map<std::string, std::string> table{{"ALA", "CB"},
                                                        {"ARG", "CB CG CD NE CZ NH1 NH2"},
                                                        {"ASN", "CB CG OD1 ND2"},
                                                        {"ASP", "CB CG OD1 OD2"},
                                                        {"CYS", "CB SG"},
                                                        {"GLN", "CB CG CD OE1 NE2"},
                                                        {"GLU", "CB CG CD OE1 OE2"},
                                                        {"GLY", ""},
                                                        {"HIS", "CB CG ND1 CD2 CE1 NE2"},
                                                        {"ILE", "CB CG1 CG2 CD1"},
                                                        {"LEU", "CB CG CD1 CD2"},
                                                        {"LYS", "CB CG CD CE NZ"},
                                                        {"MET", "CB CG SD CE"},
                                                        {"PHE", "CB CG CD1 CD2 CE1 CE2 CZ"},
                                                        {"PRO", "CB CG CD"},
                                                        {"SER", "CB OG"},
                                                        {"THR", "CB OG1 CG2"},
                                                        {"TRP", "CB CG CD1 CD2 NE1 CE2 CE3 CZ2 CZ3 CH2"},
                                                        {"TYR", "CB CG CD1 CD2 CE1 CE2 CZ OH"},
                                                        {"VAL", "CB CG1 CG2"}};
  return table;
}

std::map<std::string, Strings> list_atoms() {
  std::map<std::string, Strings> table{{"ACE", words("CH3 C O")}, {"NME", words("N CH3")}, {"NH2", {"N"}}};
  for (const auto& [name, atoms] : side_chains()) table[name] = words("N CA C O " + atoms);
  const std::string backbone = "P OP1 OP2 O5' C5' C4' O4' C3' O3' C2' C1' ";
  const std::string purine = backbone + "N9 C8 N7 C5 C6 N1 C2 N3 C4 ";
  const std::string pyrimidine = backbone + "N1 C2 O2 N3 C4 C5 C6 ";
  for (const auto& [base, atoms] : {std::pair<std::string, std::string>("A", purine + "N6"),
                                    {"G", purine + "O6 N2"},
                                    {"C", pyrimidine + "N4"}}) {
    table["D" + base] = words(atoms);
    table[base] = words(atoms + " O2'");
  }
  table["DT"] = words(pyrimidine + "O4 C7");
  table["U"] = words(pyrimidine + "O4 O2'");
  return table;
}

// From lines of a word, followed by the other words that mean it.
std::map<std::string, std::string> synonyms_in(const Strings& lines) {
  std::map<std::string, std::string> table;
  for (const std::string& line : lines) {
    const Strings names = words(line);
    for (const std::string& name : names) table[name] = names.front();
  }
  return table;
}

// The name of the residue, or of its protonation state.
std::string plain_name(const std::string& name) {
  static const auto synonyms = synonyms_in({"ASH ASPH ASPP",
                                            "GLH GLUH GLUP",
                                            "HID HSD HISD HISA HIS1",
                                            "HIE HSE HISE HISB",
                                            "HIP HSP HISH HISP HIS+",
                                            "LYN LYSN LSN",
                                            "CYM CYSM CYSD",
                                            "CYX CYS2",
                                            "CYS CYSH CYN CYS1",
                                            "LYS LYSH LYP LYS+",
                                            "NME NMA NAC CT3",
                                            "NH2 NHE",
                                            "ACE",
                                            "HYP",
                                            "HOH WAT SOL DOD H2O TIP TIP3 TIP4 TP3 T3P T4P SPC OPC",
                                            "NA SOD NA+",
                                            "CL CLA CL-",
                                            "K POT K+",
                                            "CA CAL CA2+",
                                            "MG MG2 MG2+",
                                            "ZN ZN2 ZN2+",
                                            "CS CES",
                                            "A ADE RA",
                                            "C CYT RC",
                                            "G GUA RG",
                                            "U URA RU",
                                            "DT THY T"});
  if (synonyms.contains(name)) return synonyms.at(name);
  if (name.size() == 4 && contains("NC", name.substr(0, 1))) {  // Amber's termini
    const std::string rest = name.substr(1);
    if (is_amino_acid(rest) || synonyms.contains(rest)) return plain_name(rest);
  }
  if (name.size() >= 2 && contains("35", name.substr(name.size() - 1))) {
    if (std::string rest = plain_name(name.substr(0, name.size() - 1)); is_nucleotide(rest)) return rest;
  }
  return name;
}

// Other programs' names are also the wwPDB's codes of unrelated ligands: CLA is chlorophyll, and ADE adenine.
bool fits_name(const SystemResidue& residue, const std::string& name) {
  if (is_water(name) || charge_of_common_ion(name)) return residue.atoms.size() <= 1;
  if (is_nucleotide(name)) {
    return find_atom(residue, "C1'") != nullptr || find_atom(residue, "C1*") != nullptr;
  }
  const Strings& own = atoms_of(name);
  return own.empty() || residue.atoms.size() <= own.size() + 3;
}

void use_standard_atom_names(SystemResidue& residue) {
  static const auto of_amino_acids = synonyms_in({"O O1 OC1 OT1 O'", "OXT O2 OC2 OT2 OT O''"});
  static const auto of_nucleotides = synonyms_in({"OP1 O1P", "OP2 O2P", "OP3 O3P", "C7 C5M C5A"});
  static const auto of_caps = synonyms_in({"CH3 CA CAY CAT CM", "C CY", "O OY", "N NT"});
  const auto& synonyms = is_cap(residue)               ? of_caps
                         : is_nucleotide(residue.name) ? of_nucleotides
                                                       : of_amino_acids;
  for (SystemAtom& atom : residue.atoms) {
    atom.name = replace_all(atom.name, "*", "'");
    if (synonyms.contains(atom.name)) atom.name = synonyms.at(atom.name);
    if (residue.name == "ILE" && atom.name == "CD") atom.name = "CD1";
    if (residue.name == "NME" && atom.name == "C") atom.name = "CH3";
  }
}

// Of the candidates, the largest whose own atoms the residue all has.
std::string largest_within(const SystemResidue& residue, const Strings& candidates,
                           std::size_t shared_atoms) {
  std::string best;
  for (const std::string& name : candidates) {
    const Strings& atoms = atoms_of(name);
    const bool has_all =
        std::all_of(atoms.begin() + static_cast<std::ptrdiff_t>(shared_atoms), atoms.end(),
                    [&](const std::string& atom) { return find_atom(residue, atom) != nullptr; });
    if (has_all && atoms.size() > atoms_of(best).size()) best = name;
  }
  return best;
}

}  // namespace

bool is_amino_acid(const std::string& name) { return side_chains().contains(name); }

bool is_nucleotide(const std::string& name) { return name.size() <= 2 && !atoms_of(name).empty(); }

bool is_d_amino_acid(const std::string& name) {
  return gemmi::find_tabulated_residue(name).kind == gemmi::ResidueInfo::AAD;
}

bool is_water(const std::string& name) { return name == "HOH"; }

bool is_lipid(const std::string& name) {
  static const Strings lipids = words(
      "CLR CHL1 CHOL Y01 PLM OLA OLB OLC MYR STE DAO POV PEE PEF PC1 PCW 3PE 3PH PGV PGT PGW LHG CDL PX4 LFA "
      "D10 "
      "D12 R16 HEX OCT POPC POPE POPG POPS DOPC DOPE DPPC DMPC DLPC PSM PA PC PE OL");
  return is_one_of(name, lipids);
}

bool is_sugar(const std::string& name) {
  static const Strings sugars = words("NAG NDG NGA A2G MAN BMA GLC BGC GAL GLA FUC FUL SIA XYP XYS");
  return is_one_of(name, sugars);
}

bool is_additive(const std::string& name) {
  static const Strings additives = words(
      // salts and small acids
      "SO4 SUL PO4 PI 2HP NO3 SCN AZI NH4 CO3 BCT CL BR IOD F ACT ACY FMT CIT FLC TLA TAR SRT MLI MLA MLT "
      "LMR SIN "
      "CAC BO3 "
      // cryoprotectants, precipitants and solvents
      "GOL EDO PEG PGE PG4 PG0 PG5 PG6 1PE 2PE P6G P33 PE3 PE4 PE5 PE8 12P 15P 7PE XPE P4G ETX MPD MRD DMS "
      "MOH "
      "EOH IPA POL TBU BU1 BU2 BU3 PGO PGR PDO HEZ DIO DMF ACN CCN ETF URE GAI "
      // buffers and reducing agents
      "TRS TAM MES EPE MPO PIN BTB B3P BCN NHE CXS IMD 144 BME DTT DTU DTV TCE "
      // detergents
      "BOG BNG HTG SOG LMT LMU DMU UMQ LMN LDA C8E CPS SDS CM5 "
      // heavy atoms for phasing, unknown atoms, and the membrane's outline in files from OPM
      "HG CD PT AU AG PB YB SM GD TL XE KR IR IRI NCO OS OHX UNX DUM");
  return is_one_of(name, additives);
}

const Strings& atoms_of(const std::string& name) {
  static const std::map<std::string, Strings> table = list_atoms();
  static const Strings none;
  return table.contains(name) ? table.at(name) : none;
}

void use_standard_names(SystemResidue& residue) {
  static const std::map<std::string, std::string> states{{"ASH", "ASP"}, {"GLH", "GLU"}, {"HID", "HIS"},
                                                         {"HIE", "HIS"}, {"HIP", "HIS"}, {"LYN", "LYS"},
                                                         {"CYM", "CYS"}, {"CYX", "CYS"}};
  const std::string plain = plain_name(upper_case(residue.file_name));
  const std::string name = states.contains(plain) ? states.at(plain) : plain;
  residue.name = fits_name(residue, name) ? name : upper_case(residue.file_name);
  if (residue.name == name && states.contains(plain)) residue.state = plain;
  if (!atoms_of(residue.name).empty()) use_standard_atom_names(residue);
  // CHARMM and older entries tell DNA from RNA only by its atoms.
  if (is_one_of(residue.name, {"A", "C", "G"}) && find_atom(residue, "C2'") != nullptr &&
      find_atom(residue, "O2'") == nullptr) {
    residue.name = "D" + residue.name;
  }
}

std::string parent_of(const SystemResidue& residue) {
  const auto is_bond = [&](const char* a, const char* b) { return distance(residue, a, residue, b) < 1.8F; };
  if (is_bond("C3'", "O3'") && is_bond("C4'", "C5'")) {
    const bool is_rna = find_atom(residue, "O2'") != nullptr;
    const std::string parent = largest_within(residue, words(is_rna ? "A C G U" : "DA DC DG DT"), 3);
    return parent.empty() && is_bond("C4", "O4") ? (is_rna ? "U" : "DT") : parent;
  }
  if (!is_bond("N", "CA") || !is_bond("CA", "C")) return "";
  const gemmi::ResidueInfo info = gemmi::find_tabulated_residue(residue.name);
  Strings candidates = keys_of(side_chains());
  for (const std::string& name : candidates) {
    const char letter = gemmi::find_tabulated_residue(name).one_letter_code;
    if (info.is_amino_acid() && std::toupper(info.one_letter_code) == letter) return name;
  }
  if (!is_bond("N", "CD")) std::erase(candidates, "PRO");
  const std::string parent = largest_within(residue, candidates, 4);
  return parent == "GLY" && residue.atoms.size() > 6 ? "ALA" : parent;
}

bool is_metal(const std::string& element) { return gemmi::Element(element).is_metal(); }

bool are_bonded(const SystemAtom& a, const SystemAtom& b) {
  constexpr float tolerance = 0.4F;
  return distance(a.position, b.position) <
         gemmi::Element(a.element).covalent_r() + gemmi::Element(b.element).covalent_r() + tolerance;
}

std::optional<int> charge_of_common_ion(const std::string& name) {
  static const std::map<std::string, int> charges{{"LI", 1}, {"NA", 1}, {"K", 1},  {"RB", 1}, {"CS", 1},
                                                  {"MG", 2}, {"CA", 2}, {"ZN", 2}, {"CL", -1}};
  return charges.contains(name) ? std::optional(charges.at(name)) : std::nullopt;
}

}  // namespace molrun::preparation
