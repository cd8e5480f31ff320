#include "workloads/fold/input/ligand.hpp"

#include <algorithm>
#include <set>

#include "analysis/formats/gzip.hpp"
#include "preparation/ligand_files.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "workloads/fold/input/fasta.hpp"

namespace molrun::workloads {
namespace {

constexpr std::int64_t most_ligand_bytes = 10'000'000;

// The dictionary has no code of four characters.
bool is_ligand_code(std::string_view text) {
  static const Pattern code("^([A-Za-z0-9]{1,3}|[Aa][0-9][A-Za-z0-9]{3})$", Pattern::Use::match);
  return code.matches(text);
}

bool closes_rings_and_branches(std::string_view smiles) {
  std::set<std::string_view> rings;
  int depth = 0;
  for (std::size_t at = 0; at < smiles.size() && depth >= 0; ++at) {
    const char letter = smiles[at];
    if (letter == '[') at = smiles.find(']', at);
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    if (letter != '%' && (letter < '0' || letter > '9')) continue;
    const std::string_view ring = smiles.substr(at, letter == '%' ? 3 : 1);
    if (rings.erase(ring) == 0) rings.insert(ring);
    at += ring.size() - 1;
  }
  return depth == 0 && rings.empty();
}

plan::Entity ligand_in_file(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  const auto reject_several = [&] {
    fail(Fault::usage, file.string() + ": it holds several molecules",
         "give one to a file; a sample sheet with a column 'ligand' makes a prediction for each");
  };
  if (is_one_of(extension, {".smi", ".smiles"})) {
    Strings lines = split(plain_text(analysis::read_unpacked(file, most_ligand_bytes), file), '\n');
    std::erase_if(lines, [](const std::string& line) {
      return trim(line).empty() || line.starts_with('#') || lower_case(line).starts_with("smiles");
    });
    if (lines.size() > 1) reject_several();
    return ligand_by_smiles(lines.empty() ? "" : words(lines[0]).front());
  }
  if (!is_one_of(extension, {".sdf", ".sd", ".mol", ".mol2"})) {
    fail(Fault::usage, file.string() + ": such a file does not give a ligand's bond orders",
         "give an sdf, mol, mol2 or smi file");
  }
  require_file(file);
  const preparation::MoleculeFile molecule = preparation::read_molecule_file(file);
  if (molecule.has_more) reject_several();
  const Pattern small_type(R"((?m)^\s*\d+\s+\S+(\s+-?\d+\.\d+){3}\s+[a-z])", Pattern::Use::match);
  if (molecule.format == "mol2" && small_type.matches(molecule.text)) {
    fail(Fault::usage, file.string() + ": it has a force field's atom types, which do not give bond orders",
         "give an sdf or mol file, or a SMILES");
  }
  return {.kind = plan::EntityKind::ligand, .molecule_file = molecule.text};
}

}  // namespace

bool is_smiles(std::string_view text) {
  static const std::string atom = R"((Cl|Br|[BCNOPSFIbcnops*]|\[\d*[A-Za-z*][A-Za-z0-9@+:-]*\]))";
  static const Pattern form("^" + atom + "(" + atom + R"(|[-=#$:/\\.()\d]|%\d\d)*$)", Pattern::Use::match);
  return form.matches(text) && closes_rings_and_branches(text);
}

plan::Entity ligand_by_code(std::string_view code) {
  if (code.starts_with("CCD_")) code.remove_prefix(4);
  if (!is_ligand_code(code)) {
    fail(Fault::usage, "'" + printable(code) + "' is not a code of the PDB's Chemical Component Dictionary",
         "give one such as ATP, or a SMILES");
  }
  return {.kind = plan::EntityKind::ligand, .ccd = upper_case(code)};
}

plan::Entity ligand_by_smiles(std::string_view smiles) {
  if (!is_smiles(smiles)) {
    fail(Fault::usage, "'" + printable(smiles) + "' is not valid SMILES",
         "check that it is whole; in a shell, put it in single quotes");
  }
  return {.kind = plan::EntityKind::ligand, .smiles = std::string(smiles)};
}

plan::Entity read_ligand(const std::string& text, const fs::path& folder) {
  const std::string lower = lower_case(text);
  if (lower.starts_with("ccd:") || lower.starts_with("ccd_")) return ligand_by_code(text.substr(4));
  if (lower.starts_with("smiles:")) return ligand_by_smiles(text.substr(7));
  const bool is_code = is_ligand_code(text);
  // Small letters alone would be an aromatic ring that is not closed, as in "so4" or "co".
  if (is_code && is_smiles(text) && text != lower) {
    fail(Fault::usage, "'" + text + "' could be a ligand's code or a SMILES",
         "write ccd:" + text + " or smiles:" + text);
  }
  if (is_code) return ligand_by_code(text);
  if (is_smiles(text)) return ligand_by_smiles(text);
  if (Pattern(R"(\.[a-z][a-z0-9]{1,5}$)", Pattern::Use::match).matches(lower) && !contains(text, "[")) {
    return ligand_in_file(folder / text);
  }
  fail(Fault::usage, "'" + printable(text) + "' is neither a ligand's code, nor a SMILES, nor a file",
       "give the PDB's code, such as ATP or MG; a SMILES in single quotes; or an sdf, mol or mol2 file");
}

}  // namespace molrun::workloads
