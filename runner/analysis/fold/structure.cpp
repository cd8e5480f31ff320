#include "analysis/fold/structure.hpp"

#include <gemmi/pdb.hpp>

#include "analysis/fold/mmcif.hpp"
#include "analysis/formats/gzip.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

const Strings nucleotides{"A", "C", "G", "U", "N", "DA", "DC", "DG", "DT", "DN"};
const Strings amino_acids{"ALA", "ARG", "ASN", "ASP", "CYS", "GLN", "GLU", "GLY", "HIS", "ILE", "LEU",
                          "LYS", "MET", "PHE", "PRO", "SER", "THR", "TRP", "TYR", "VAL", "UNK"};

[[noreturn]] void reject_model(const std::string& why) {
  fail(Fault::usage, why, "give a model as AlphaFold or ColabFold wrote it");
}

gemmi::Structure parse(const std::string& text, bool is_cif) {
  const std::string_view last_line = trim(text).substr(trim(text).rfind('\n') + 1);
  if (is_cif ? !text.ends_with('\n') && last_line != "#" : !last_line.starts_with("END")) {
    reject_model(is_cif ? "empty, or cut short" : "empty, or cut short: its last line is not END");
  }
  try {
    return is_cif ? parse_mmcif(text) : gemmi::read_pdb_string(text, "");
  } catch (const std::exception& error) {
    reject_model("damaged: " + printable(error.what()));
  }
}

Vec3 position_of(const gemmi::Atom& atom) {
  const Vec3 position{static_cast<float>(atom.pos.x), static_cast<float>(atom.pos.y),
                      static_cast<float>(atom.pos.z)};
  if (!(squared(position) < 1e12F)) {
    reject_model("damaged: atom " + std::to_string(atom.serial) + " has no position");
  }
  return position;
}

const gemmi::Atom* find_atom(const gemmi::Residue& residue, const char* name, const char* other_name) {
  const gemmi::Atom* atom = residue.find_atom(name, '*');
  return atom != nullptr ? atom : residue.find_atom(other_name, '*');
}

// Without hydrogens, and in the order of the file. A chain that is made of fragments may use a residue's
// number twice, and gemmi then takes the two for one.
std::vector<gemmi::Residue> residues_of(const gemmi::Chain& chain) {
  std::vector<gemmi::Residue> residues;
  for (const gemmi::Residue& residue : chain.residues) {
    residues.push_back(residue.empty_copy());
    for (const gemmi::Atom& atom : residue.atoms) {
      if (atom.is_hydrogen() || atom.altloc > 'A') continue;
      if (residues.back().find_atom(atom.name, '*') != nullptr) residues.push_back(residue.empty_copy());
      residues.back().atoms.push_back(atom);
    }
  }
  if (residues.size() > chain.residues.size()) {
    std::ranges::stable_sort(
        residues, {}, [](const gemmi::Residue& one) { return one.atoms.empty() ? 0 : one.atoms[0].serial; });
  }
  return residues;
}

void add_residue(const gemmi::Residue& residue, bool is_cif, Structure& structure) {
  const bool is_polymer =
      is_cif ? residue.label_seq.has_value() : residue.het_flag != 'H' || residue.get_n() != nullptr;
  const bool is_one_token =
      is_polymer && (is_one_of(residue.name, amino_acids) || is_one_of(residue.name, nucleotides));
  const std::size_t first_token = structure.tokens;
  structure.tokens += is_one_token ? 1 : residue.atoms.size();
  const gemmi::Atom* anchor = is_polymer ? find_atom(residue, "CA", "C1'") : nullptr;
  if (anchor == nullptr) return;
  const gemmi::Atom* side = find_atom(residue, "CB", "C3'");
  if (side == nullptr) side = anchor;
  for (const gemmi::Atom& atom : residue.atoms) {
    structure.atoms.push_back({position_of(atom), structure.residues.size(), atom.element == gemmi::El::S});
  }
  structure.residues.push_back(
      {.name = printable(residue.name),
       .number = residue.seqid.num.value,
       .chain = structure.chains.size() - 1,
       .token = first_token + (is_one_token ? 0 : static_cast<std::size_t>(anchor - residue.atoms.data())),
       .anchor = position_of(*anchor),
       .side = position_of(*side),
       .plddt = anchor->b_iso,
       .side_plddt = side->b_iso});
  structure.chains.back().end = structure.residues.size();
  structure.chains.back().is_nucleic |= anchor->name != "CA";
}

void require_plddts(const Structure& structure, const std::string& method) {
  const auto is_plddt = [](const Residue& residue) {
    return residue.plddt >= 0 && residue.plddt <= 100 && residue.side_plddt >= 0 && residue.side_plddt <= 100;
  };
  if (structure.residues.empty()) reject_model("no residue of a protein or a nucleic acid");
  if (!method.empty() && !contains(method, "THEORETICAL")) {
    reject_model("an experimental structure (" + printable(method) + "), whose B-factors are no pLDDT");
  }
  if (!std::ranges::all_of(structure.residues, is_plddt) ||
      std::ranges::max(structure.residues, {}, &Residue::plddt).plddt <= 1) {
    reject_model("its B-factors are no pLDDT from 0 to 100");
  }
}

}  // namespace

Structure read_structure(const fs::path& file) {
  require_file(file);
  const std::string text = read_unpacked(file, most_structure_bytes);
  const bool is_cif = name_without_gz(file).extension() == ".cif";
  return at_place(file.string(), [&] {
    const gemmi::Structure parsed = parse(text, is_cif);
    if (parsed.models.empty()) reject_model("no atoms");
    Structure structure;
    for (const gemmi::Chain& chain : parsed.models.front().chains) {
      structure.chains.push_back(
          {printable(chain.name), structure.residues.size(), structure.residues.size()});
      for (const gemmi::Residue& residue : residues_of(chain)) add_residue(residue, is_cif, structure);
      if (structure.chains.back().first == structure.chains.back().end) structure.chains.pop_back();
    }
    require_plddts(structure, parsed.get_info("_exptl.method"));
    return structure;
  });
}

}  // namespace molrun::analysis
