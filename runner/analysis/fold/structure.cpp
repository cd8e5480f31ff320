#include "analysis/fold/structure.hpp"

#include <gemmi/pdb.hpp>

#include <set>

#include "analysis/fold/mmcif.hpp"
#include "analysis/fold/polymers.hpp"
#include "analysis/formats/gzip.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"

namespace molrun::analysis {
namespace {

// As DockQ has them.
constexpr std::array<std::string_view, 16> backbone_names{
    "CA", "C", "N", "O", "P", "OP1", "OP2", "O2'", "O3'", "O4'", "O5'", "C1'", "C2'", "C3'", "C4'", "C5'"};

[[noreturn]] void reject_structure(const std::string& why) {
  fail(Fault::usage, why, "give a PDB or mmCIF file as the predictor or the PDB wrote it");
}

std::string read_structure_text(const fs::path& file) {
  std::string text = to_utf8(read_unpacked(file, most_structure_bytes), file);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (!contains(text, "\n")) std::ranges::replace(text, '\r', '\n');
  return text;
}

// Whether a PDB file may be complete though its last line is not END. OpenFold3 writes none, and people cut
// references out of larger files. An entry of the PDB, which has a header, always has one.
bool may_lack_end(const fs::path& file, std::string_view text, std::string_view last_line,
                  StructureRole role) {
  static const Pattern openfold(R"(_sample_\d+_model\.)", Pattern::Use::match);
  if (text.starts_with("HEADER")) return false;
  return role == StructureRole::reference || last_line.starts_with("TER") ||
         last_line.starts_with("CONECT") ||
         (text.ends_with('\n') && openfold.matches(file.filename().string()));
}

gemmi::Structure parse_structure(const fs::path& file, const std::string& text, StructureRole role) {
  const bool is_cif = trim(text).starts_with("data_") || contains(text, "\n_atom_site.");
  const std::string_view last_line = trim(text).substr(trim(text).rfind('\n') + 1);
  if (is_cif && !text.ends_with('\n') && last_line != "#") reject_structure("cut short");
  if (!is_cif && !last_line.starts_with("END") && !may_lack_end(file, text, last_line, role)) {
    fail(Fault::usage, "empty, or cut short: its last line is not END",
         "copy it again; or if it is complete, add that line");
  }
  try {
    if (is_cif) return role == StructureRole::model ? parse_predicted_mmcif(text) : parse_mmcif(text);
    gemmi::PdbReadOptions options;
    options.split_chain_on_ter = true;
    return gemmi::read_pdb_string(text, "", options);
  } catch (const std::exception& error) {
    reject_structure("damaged: " + printable(error.what()));
  }
}

Vec3 position_of(const gemmi::Atom& atom) {
  if (!(atom.pos.length_sq() < 1e12)) {
    reject_structure("damaged: atom " + std::to_string(atom.serial) + " has no position");
  }
  return {static_cast<float>(atom.pos.x), static_cast<float>(atom.pos.y), static_cast<float>(atom.pos.z)};
}

void add_residue(const gemmi::Residue& residue, Structure& structure) {
  const gemmi::Atom* anchor = anchor_of(residue);
  const gemmi::Atom* side = residue.find_atom(anchor->name == "CA" ? "CB" : "C3'", '*');
  if (side == nullptr) side = anchor;
  const std::size_t first_atom = structure.atoms.size();
  for (const gemmi::Atom& atom : residue.atoms) {
    const auto* const name = std::ranges::find(backbone_names, atom.name);
    structure.atoms.push_back({.position = position_of(atom),
                               .residue = static_cast<std::uint32_t>(structure.residues.size()),
                               .backbone_name = static_cast<std::int8_t>(
                                   name == backbone_names.end() ? -1 : name - backbone_names.begin()),
                               .is_sulphur = atom.element == gemmi::El::S});
  }
  const bool is_standard = is_standard_residue(residue.name);
  auto& [by_residue, by_atom_if_modified, by_atom_if_ligand] = structure.tokens;
  const auto anchor_index = is_standard ? 0 : static_cast<std::size_t>(anchor - residue.atoms.data());
  structure.residues.push_back(
      {.name = printable(residue.name),
       .number = printable(residue.seqid.str()),
       .letter = letter_of(residue.name),
       .is_hetero = residue.het_flag == 'H',
       .chain = structure.chains.size() - 1,
       .first_atom = first_atom,
       .end_atom = structure.atoms.size(),
       .tokens = {by_residue++, by_atom_if_modified + anchor_index, by_atom_if_ligand++},
       .anchor = position_of(*anchor),
       .side = position_of(*side),
       .plddt = anchor->b_iso,
       .side_plddt = side->b_iso});
  by_atom_if_modified += is_standard ? 1 : residue.atoms.size();
  structure.chains.back().end = structure.residues.size();
  structure.chains.back().is_nucleic |= anchor->name != "CA";
}

// A chain without an id of its own takes its segment's, or else a letter or a number that is free.
std::string free_chain_name(const SortedResidue& first, const std::set<std::string>& ids,
                            const std::set<std::string>& used) {
  if (!first.chain_name.empty() && !used.contains(first.chain_name)) return first.chain_name;
  std::string name = first.residue.segment;
  for (std::size_t i = used.size() < 26 ? 0 : used.size();
       name.empty() || ids.contains(name) || used.contains(name); ++i) {
    name = i < 26 ? std::string(1, static_cast<char>('A' + i)) : std::to_string(i + 1);
  }
  return name;
}

Structure structure_of(const std::vector<SortedResidue>& residues) {
  std::set<std::string> ids;
  std::set<std::string> polymer_ids;
  for (const SortedResidue& sorted : residues) {
    ids.insert(sorted.chain_name);
    if (sorted.is_polymer) polymer_ids.insert(sorted.chain_name);
  }
  Structure structure;
  std::set<std::string> used;
  for (const SortedResidue& sorted : residues) {
    if (sorted.starts_chain) {
      const std::string name = printable(*used.insert(free_chain_name(sorted, ids, used)).first);
      structure.chains.push_back(
          {.name = name, .first = structure.residues.size(), .molecule = structure.molecules.size()});
      structure.molecules.push_back(name);
    }
    if (sorted.is_polymer) {
      add_residue(sorted.residue, structure);
      continue;
    }
    if (!polymer_ids.contains(sorted.chain_name) && used.insert(sorted.chain_name).second) {
      structure.molecules.push_back(printable(sorted.chain_name));
    }
    structure.tokens[1] += sorted.residue.atoms.size();
    structure.tokens[2] += sorted.residue.atoms.size();
  }
  return structure;
}

// What brings the values to the range from 0 to 100. Nothing if they are no pLDDTs: out of range, or all 0
// or 1 as the placeholders of a file without scores are.
std::optional<float> plddt_factor(std::span<const float> values) {
  if (!std::ranges::all_of(values, [](float value) { return value >= 0 && value <= 100; }) ||
      std::ranges::all_of(values, [](float value) { return value == 0 || value == 1; })) {
    return std::nullopt;
  }
  return std::ranges::max(values) <= 1 ? 100.0F : 1.0F;
}

void scale_plddts(Structure& structure) {
  std::vector<float> values;
  for (const Residue& residue : structure.residues) {
    values.insert(values.end(), {residue.plddt, residue.side_plddt});
  }
  const auto factor = plddt_factor(values);
  structure.has_plddts = factor.has_value();
  for (Residue& residue : structure.residues) {
    residue.plddt *= factor.value_or(0);
    residue.side_plddt *= factor.value_or(0);
  }
}

}  // namespace

std::optional<std::size_t> Structure::counting_for(std::size_t count) const {
  const auto* const found = std::ranges::find(tokens, count);
  if (found == tokens.end()) return std::nullopt;
  return found - tokens.begin();
}

std::string Structure::sequence_of(const Chain& chain) const {
  std::string sequence;
  for (std::size_t i = chain.first; i < chain.end; ++i) sequence += residues[i].letter;
  return sequence;
}

Structure read_structure(const fs::path& file, StructureRole role) {
  const std::string text = read_structure_text(file);
  return at_place(file.string(), [&] {
    const gemmi::Structure parsed = parse_structure(file, text, role);
    if (parsed.models.empty()) reject_structure("no atoms");
    Structure structure = structure_of(sort_residues(parsed, role));
    if (structure.residues.empty()) reject_structure("no residue of a protein or a nucleic acid");
    if (role == StructureRole::reference) return structure;
    if (const std::string& method = parsed.get_info("_exptl.method");
        !method.empty() && !contains(upper_case(method), "THEORETICAL")) {
      fail(Fault::usage,
           "an experimental structure (" + printable(method) + "), whose B-factors are not pLDDT values",
           "give a predicted structure instead; to compare that with this file, add --reference");
    }
    scale_plddts(structure);
    return structure;
  });
}

void take_plddts(std::span<const float> by_token, Structure& structure) {
  const auto counting = structure.counting_for(by_token.size());
  const auto factor = plddt_factor(by_token);
  if (!counting || !factor) return;
  for (Residue& residue : structure.residues) {
    residue.plddt = residue.side_plddt = *factor * by_token[residue.tokens.at(*counting)];
  }
  structure.has_plddts = true;
}

}  // namespace molrun::analysis
