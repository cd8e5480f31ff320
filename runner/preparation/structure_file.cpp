#include "preparation/structure_file.hpp"

#include <fmt/format.h>
#include <gemmi/assembly.hpp>
#include <gemmi/pdb.hpp>

#include <algorithm>
#include <set>

#include "analysis/fold/mmcif.hpp"
#include "analysis/formats/gzip.hpp"
#include "preparation/chemistry.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"

namespace molrun::preparation {
namespace {

constexpr const char* formats_hint = "give a PDB, mmCIF or gro file, a run of alphafold, or a .tpr file";

// Rewrites what simulation programs put into PDB files, so that gemmi reads it as it was meant.
class PdbLines {
 public:
  void add(std::string line) {
    ++number_;
    has_ended_ |= line.starts_with("ENDMDL");
    // A docking program's poses are models, and the first belongs with the receptor before it.
    if (line.starts_with("MODEL") && !std::exchange(has_models_, true) && !last_residue_.empty()) {
      line = "TER";
    }
    if (line.starts_with("MODRES") && line.size() >= 27) {
      parents[std::string(trim(line.substr(12, 3)))] = trim(line.substr(24, 3));
    }
    if (line.starts_with("TER")) atoms_.clear();
    if (line.starts_with("END") && !line.starts_with("ENDMDL")) {
      line = "TER";  // files are often joined end to end
    } else if (trim(line).starts_with("ATOM") || trim(line).starts_with("HETATM")) {
      require_columns(line);
      add_atom(line);
    }
    text += line + "\n";
  }

  std::string text;
  std::map<std::string, std::string> long_names;  // by the codes that stand for them in the text
  std::map<std::string, std::string> parents;

 private:
  // gemmi would read something out of columns that have slipped.
  void require_columns(const std::string& line) const {
    const auto is_number = [&](std::size_t column) {
      return parse_number(trim(line.substr(column, 8))).has_value();
    };
    const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
    if (line.size() >= 54 && line[0] != ' ' && std::all_of(line.begin(), line.begin() + 54, is_plain) &&
        is_number(30) && is_number(38) && is_number(46)) {
      return;
    }
    fail(Fault::usage,
         fmt::format("line {} does not have an atom's fields in the PDB format's columns", number_),
         "restore the line, with plain spaces; or save the structure again from a viewer",
         printable(line.substr(0, 100)));
  }

  void add_atom(std::string& line) {
    if (line.size() > 78) line.resize(78);  // gemmi refuses what some programs have in place of the charge
    shorten_name(line);
    // gemmi would take a second chain with the same id and numbers for more atoms of the first.
    const std::string residue = line.substr(17, 10);
    const bool is_repeated = !has_ended_ && !atoms_.insert(line.substr(12, 15)).second;
    if (is_repeated && residue != last_residue_) {
      text += "TER\n";
      atoms_ = {line.substr(12, 15)};
    }
    last_residue_ = residue;
  }

  // Column 21 has the fourth letter of a residue's name, or the first of a chain's two.
  void shorten_name(std::string& line) {
    if (line[20] == ' ') return;
    const std::string name(trim(line.substr(17, 4)));
    SystemResidue as_four{.file_name = name};
    use_standard_names(as_four);
    if (line[21] != ' ' && as_four.name == name && !is_lipid(name) &&
        !is_one_of(name, {"ARGN", "PGLU", "DALA"})) {
      return;
    }
    const auto [entry, is_new] = codes_.try_emplace(name, fmt::format("~{:02x}", codes_.size() % 256));
    long_names[entry->second] = name;
    line.replace(17, 4, entry->second + " ");
  }

  std::map<std::string, std::string> codes_;
  std::set<std::string> atoms_;  // since the last TER
  std::string last_residue_;
  bool has_models_ = false;
  bool has_ended_ = false;
  int number_ = 0;
};

// A gro file has no chains or elements. Its columns are wider where it has more digits.
gemmi::Structure parse_gro(const Strings& lines, std::size_t count) {
  gemmi::Structure structure;
  gemmi::Chain& chain = structure.models.emplace_back("1").chains.emplace_back("");
  const std::size_t point = lines.at(2).find('.', 20);
  const std::size_t width = lines.at(2).find('.', point + 1) - point;
  for (std::size_t i = 2; i < count + 2; ++i) {
    const std::string& line = lines.at(i);
    if (i == 2 || line.compare(0, 10, lines[i - 1], 0, 10) != 0) {
      gemmi::Residue& residue = chain.residues.emplace_back();
      residue.seqid.num = std::stoi(line.substr(0, 5));
      residue.name = trim(line.substr(5, 5));
    }
    const auto coordinate = [&](std::size_t axis) {
      return 10 * std::stod(line.substr(20 + axis * width, width));
    };
    gemmi::Atom& atom = chain.residues.back().atoms.emplace_back();
    atom.name = trim(line.substr(10, 5));
    atom.pos = {coordinate(0), coordinate(1), coordinate(2)};
  }
  return structure;
}

gemmi::Structure parse_structure(const std::string& text, std::map<std::string, std::string>& parents) {
  if (text.starts_with("data_") || contains(text, "\n_atom_site.")) {
    return analysis::parse_mmcif(text, &parents);
  }
  const Strings lines = split(text, '\n');
  if (const auto count = lines.size() > 3 ? parse_integer(trim(lines[1])) : std::nullopt; count > 0) {
    if (std::ssize(lines) < *count + 3) {
      throw std::runtime_error("it has fewer atoms than its second line says");
    }
    return parse_gro(lines, static_cast<std::size_t>(*count));
  }
  PdbLines pdb;
  for (const std::string& line : lines) pdb.add(line);
  gemmi::PdbReadOptions options;
  options.split_chain_on_ter = true;
  gemmi::Structure structure = gemmi::read_pdb_string(pdb.text, "", options);
  for (gemmi::Chain& chain : structure.models.at(0).chains) {
    for (gemmi::Residue& residue : chain.residues) {
      if (pdb.long_names.contains(residue.name)) residue.name = pdb.long_names.at(residue.name);
    }
  }
  parents = pdb.parents;
  return structure;
}

// Without the columns of the elements, an atom's name can mislead: CA is carbon or calcium, by its residue.
std::string element_of(const gemmi::Atom& atom, const gemmi::Residue& residue, bool is_polymer) {
  const std::size_t start = std::min(atom.name.find_first_not_of("0123456789"), atom.name.size());
  const std::string letters = upper_case(atom.name.substr(start, 2));
  if (is_polymer) return letters == "SE" ? "Se" : letters.substr(0, 1);
  if (atom.element == gemmi::El::B && letters == "BR") return "Br";
  if (atom.element != gemmi::El::X) return atom.element.name();
  const bool has_two = residue.atoms.size() == 1 || is_one_of(letters, {"CL", "BR", "FE", "MG", "SE", "ZN"});
  return gemmi::Element(letters.substr(0, has_two ? 2 : 1)).name();
}

// The letter of the most occupied alternate location, and its occupancy.
std::pair<char, float> best_location(const gemmi::Residue& residue) {
  std::pair<char, float> best{'\0', -1};
  for (const gemmi::Atom& atom : residue.atoms) {
    if (atom.has_altloc() && atom.occ > best.second) best = {atom.altloc, atom.occ};
  }
  return best;
}

SystemResidue convert_residue(const gemmi::Residue& from, const std::string& chain, Changes& changes) {
  SystemResidue residue{.file_name = from.name,
                        .chain = chain,
                        .number = from.seqid.num.has_value() ? from.seqid.num.value : 0,
                        .insertion_code = from.seqid.icode,
                        .is_hetero = from.het_flag == 'H'};
  const bool is_polymer = from.atoms.size() > 2 && gemmi::find_tabulated_residue(from.name).is_amino_acid();
  const char location = best_location(from).first;
  bool has_others = false;
  for (const gemmi::Atom& atom : from.atoms) {
    if (!(atom.pos.length_sq() < 1e10)) {
      fail(Fault::usage, label_of(residue) + " has an atom with no position");
    }
    if (atom.has_altloc() && atom.altloc != location) {
      has_others = true;
      continue;
    }
    const std::string element = element_of(atom, from, is_polymer);
    if (is_one_of(atom.name, {"MW", "EPW"})) continue;  // the charge site of a four-point water
    (is_one_of(element, {"H", "D"}) ? residue.hydrogens : residue.atoms)
        .push_back(
            {atom.name,
             element,
             {static_cast<float>(atom.pos.x), static_cast<float>(atom.pos.y), static_cast<float>(atom.pos.z)},
             atom.occ,
             atom.b_iso});
  }
  use_standard_names(residue);
  if (charge_of_common_ion(residue.name) && residue.atoms.size() == 1) {
    residue.atoms[0].element = gemmi::Element(residue.name).name();
  }
  if (has_others && !is_water(residue.name)) {
    changes.add("alternate_locations", "only the most occupied of alternate locations is taken",
                label_of(residue));
  }
  return residue;
}

// CHARMM keeps the atoms of a cap in the residue beside it. The result has no atoms if there is no such cap.
SystemResidue take_cap(SystemResidue& residue, const std::string& name, const Strings& atoms, int offset) {
  SystemResidue cap{.file_name = name,
                    .chain = residue.chain,
                    .number = residue.number + offset,
                    .sequence = residue.sequence};
  const auto is_of_cap = [&](const SystemAtom& atom) { return is_one_of(atom.name, atoms); };
  if (!is_amino_acid(residue.name) || std::ranges::count_if(residue.atoms, is_of_cap) != std::ssize(atoms)) {
    return cap;
  }
  std::ranges::copy_if(residue.atoms, std::back_inserter(cap.atoms), is_of_cap);
  std::erase_if(residue.atoms, is_of_cap);
  use_standard_names(cap);
  if (offset < 0) std::swap(cap.follows_ter, residue.follows_ter);
  return cap;
}

void add_with_caps(SystemResidue residue, std::vector<SystemResidue>& residues) {
  const SystemResidue acetyl = take_cap(residue, "ACE", {"CAY", "CY", "OY"}, -1);
  const SystemResidue methyl = take_cap(residue, "NME", {"NT", "CAT"}, 1);
  const SystemResidue amide = take_cap(residue, "NH2", {"NT"}, 1);
  for (const SystemResidue* part : {&acetyl, &std::as_const(residue), &methyl, &amide}) {
    if (!part->atoms.empty()) residues.push_back(*part);
  }
}

// Of alternative residues at one place, whether another is more occupied, or is as much and comes first.
bool is_outranked(const std::vector<gemmi::Residue>& residues, std::size_t index) {
  const auto [letter, occupancy] = best_location(residues[index]);
  for (std::size_t other = index < 3 ? 0 : index - 3; other < std::min(index + 4, residues.size()); ++other) {
    const auto [other_letter, other_occupancy] = best_location(residues[other]);
    if (letter != '\0' && other_letter != letter && residues[other].seqid == residues[index].seqid &&
        (other_occupancy > occupancy || (other_occupancy == occupancy && other < index))) {
      return true;
    }
  }
  return false;
}

std::optional<std::size_t> sequence_of(const gemmi::Structure& structure, const gemmi::Chain& chain,
                                       const gemmi::Residue& residue) {
  const auto entity = std::ranges::find_if(structure.entities, [&](const gemmi::Entity& each) {
    return structure.input_format == gemmi::CoorFormat::Pdb ? each.name == chain.name
                                                            : is_one_of(residue.subchain, each.subchains);
  });
  if (entity == structure.entities.end()) return std::nullopt;
  return static_cast<std::size_t>(entity - structure.entities.begin());
}

// How many atoms it would have.
std::size_t size_of(const gemmi::Assembly& assembly, const gemmi::Model& model) {
  std::size_t size = 0;
  for (const gemmi::Assembly::Gen& part : assembly.generators) {
    for (const gemmi::Chain& chain : model.chains) {
      for (const gemmi::Residue& residue : chain.residues) {
        if (is_one_of(chain.name, part.chains) || is_one_of(residue.subchain, part.subchains)) {
          size += part.operators.size() * residue.atoms.size();
        }
      }
    }
  }
  return size;
}

void choose_assembly(gemmi::Structure& structure, const std::string& name, Changes& changes) {
  gemmi::Model& model = structure.models.front();
  std::size_t size = 0;
  for (const gemmi::Chain& chain : model.chains) {
    for (const gemmi::Residue& residue : chain.residues) size += residue.atoms.size();
  }
  const gemmi::Assembly* assembly = find_named(structure.assemblies, name);
  if (!name.empty() && assembly == nullptr) {
    fail(Fault::usage, "it has no assembly '" + name + "'",
         structure.assemblies.empty() ? "leave out --assembly"
                                      : "choose from: " + join(names_of(structure.assemblies), ", "));
  }
  if ((assembly != nullptr ? size_of(*assembly, model) : size) > most_atoms) {
    fail(Fault::usage, fmt::format("it has over {} atoms", most_atoms), "give a file with a part of it");
  }
  if (assembly != nullptr) {
    model = gemmi::make_assembly(*assembly, model, gemmi::HowToNameCopiedChain::Dup, nullptr);
    changes.add("assembly", "its biological assembly " + name + " is built, as asked");
  } else if (!structure.assemblies.empty()) {
    const gemmi::Assembly& first = structure.assemblies.front();
    const double ratio = static_cast<double>(size_of(first, model)) / static_cast<double>(size);
    if (ratio == 0 || std::abs(ratio - 1) < 0.1) return;
    changes.add("assembly",
                fmt::format("the file's chains are taken as they are; its biological assembly is {:.2g} "
                            "times as large, and --assembly {} builds that",
                            ratio, printable(first.name)));
  }
}

void read_header(const gemmi::Structure& structure, const std::string& text, StructureFile& file) {
  for (const gemmi::Entity& entity : structure.entities) file.sequences.push_back(entity.full_sequence);
  const auto address = [](const gemmi::AtomAddress& atom) {
    return AtomAddress{atom.chain_name, atom.res_id.seqid.num.value, atom.res_id.seqid.icode, atom.atom_name};
  };
  for (const gemmi::Connection& bond : structure.connections) {
    if (bond.type != gemmi::Connection::Covale && bond.type != gemmi::Connection::Disulf) continue;
    file.bonds.push_back(
        {address(bond.partner1), address(bond.partner2), bond.type == gemmi::Connection::Disulf});
  }
  const std::string method = lower_case(structure.get_info("_exptl.method"));
  const std::string title = lower_case(structure.get_info("_struct.title"));
  file.is_experimental =
      contains(method, "diffraction") || contains(method, "nmr") || contains(method, "electron");
  file.is_predicted = !file.is_experimental && (contains(text, "_ma_qa_metric") || contains(title, "fold") ||
                                                contains(title, "prediction"));
}

}  // namespace

std::string read_text(const fs::path& file) {
  std::string text = to_utf8(analysis::read_unpacked(file, analysis::most_structure_bytes), file);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  text = replace_all(std::move(text), "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

StructureFile read_structure_file(const fs::path& file, const std::string& assembly, Changes& changes) {
  const std::string text = read_text(file);
  StructureFile result;
  gemmi::Structure structure;
  try {
    structure = parse_structure(text, result.parents);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(Fault::usage, "damaged: " + printable(error.what()), "download it again");
  }
  if (structure.models.empty() || structure.models.front().chains.empty()) {
    fail(Fault::usage, "it holds no atoms", formats_hint);
  }
  if (structure.models.size() > 1) {
    changes.add("models", fmt::format("only the first of its {} models is taken", structure.models.size()));
  }
  read_header(structure, text, result);
  choose_assembly(structure, assembly, changes);
  for (const gemmi::Chain& chain : structure.models.front().chains) {
    const gemmi::Residue* previous = nullptr;
    for (std::size_t i = 0; i < chain.residues.size(); ++i) {
      const gemmi::Residue& from = chain.residues[i];
      SystemResidue residue = convert_residue(from, chain.name, changes);
      if (is_outranked(chain.residues, i)) {
        changes.add("alternate_locations", "the less occupied of alternative residues is left out",
                    label_of(residue));
      } else if (!residue.atoms.empty()) {
        residue.follows_ter = previous == nullptr || previous->segment != from.segment;
        if (!is_water(residue.name)) residue.sequence = sequence_of(structure, chain, from);
        add_with_caps(std::move(residue), result.residues);
        previous = &from;
      }
    }
  }
  return result;
}

}  // namespace molrun::preparation
