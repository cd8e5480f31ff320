#include "workloads/fold/input/fasta_header.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/pattern.hpp"

namespace molrun::workloads {
namespace {

// "Chains A, B", or with the authors' names, "Chains A[auth H], C[auth L]".
Strings ids_of_pdb(const std::string& field) {
  if (!field.starts_with("Chain ") && !field.starts_with("Chains ")) return {};
  Strings ids;
  for (const std::string& chain : split(field.substr(field.find(' ')), ',')) {
    ids.emplace_back(trim(chain.substr(0, chain.find('['))));
  }
  return ids;
}

// The PDB writes "DNA (5'-D(*GP*C)-3')" or "poly(A) RNA". In "RNA polymerase", the word says nothing of the
// chain.
std::string nucleic_type_of(const std::string& description) {
  static const Pattern dna(R"((?i)DNA\b|-D\()", Pattern::Use::match);
  static const Pattern rna(R"((?i)RNA\b|-R\()", Pattern::Use::match);
  static const Pattern of_protein("(?i)[DR]NA[- ](polymerase|binding|directed|dependent)",
                                  Pattern::Use::match);
  const std::string text = of_protein.replace_in(description, "");
  if (dna.matches(text) == rna.matches(text)) return "";
  return dna.matches(text) ? "dna" : "rna";
}

}  // namespace

FastaHeader parse_header(std::string_view text) {
  Strings fields = split(printable(text), '|');
  for (std::string& field : fields) field = std::string(trim(field));
  fields.resize(std::max<std::size_t>(fields.size(), 3));
  const std::string first = lower_case(fields[0]);
  const std::string second = lower_case(fields[1]);
  const Strings header_words = words(printable(text));
  const std::string name = header_words.empty() ? "" : header_words.front();

  if (is_one_of(second, {"protein", "dna", "rna", "ccd", "smiles"})) {  // Boltz's
    return {.name = fields[0], .type = second, .ids = {fields[0]}, .alignment = fields[2]};
  }
  if (!second.empty() && first == "glycan") {
    fail(Fault::usage, "a glycan cannot be given in FASTA", "give it in AlphaFold 3's JSON, with its bonds");
  }
  if (!second.empty() && is_one_of(first, {"protein", "dna", "rna", "ligand"})) {  // Chai's
    return {.name = replace_all(fields[1], "name=", ""),
            .type = first == "ligand" ? "smiles" : first,
            .ids = {""}};
  }
  if (Strings ids = ids_of_pdb(fields[1]); !ids.empty()) {
    static const Pattern nucleic_acid(R"((?i)\b([a-z]{0,3}[DR]NA|oligo\w*|aptamer|strand)\b|5'-)",
                                      Pattern::Use::match);
    return {.name = fields[0],
            .ids = std::move(ids),
            .is_of_pdb = true,
            .names_nucleic_acid = nucleic_acid.matches(fields[2]),
            .nucleic_type = nucleic_type_of(fields[2])};
  }
  // As in the PDB's pdb_seqres.txt.
  const bool is_nucleic = is_one_of("mol:na", header_words);
  return {.name = name,
          .type = is_one_of("mol:protein", header_words) ? "protein" : "",
          .names_nucleic_acid = is_nucleic,
          .nucleic_type = is_nucleic ? nucleic_type_of(fields[0]) : ""};
}

}  // namespace molrun::workloads
