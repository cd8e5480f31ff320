#include "workloads/fold/input/sequence.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/fold/input/ligand.hpp"

namespace molrun::workloads {
namespace {

using plan::EntityKind;

constexpr std::size_t shortest_gene = 15;
constexpr std::size_t shortest_oligonucleotide = 4;
constexpr std::size_t longest_smiles = 1000;

std::string_view alphabet_of(EntityKind kind) {
  return kind == EntityKind::dna ? "ACGTN" : kind == EntityKind::rna ? "ACGUN" : "ACDEFGHIKLMNPQRSTVWYX";
}

std::int64_t count_others(std::string_view letters, std::string_view alphabet) {
  return std::ranges::count_if(letters,
                               [&](char letter) { return alphabet.find(letter) == std::string_view::npos; });
}

// In a gene, a few letters may stand for several bases.
bool looks_like_nucleic_acid(const std::string& letters) {
  const std::int64_t others = count_others(letters, "ACGTUN");
  return letters.size() >= shortest_gene ? 20 * others < std::ssize(letters)
                                         : letters.size() >= shortest_oligonucleotide && others == 0;
}

// Every one of these codes is also a peptide.
bool is_common_ligand(const std::string& letters) {
  static const Strings codes = words(
      "ATP ADP AMP ANP AGS ACP GTP GDP GNP GSP CTP CDP TTP NAD NAI NAP NDP FAD FMN SAH SAM HEM HEC PLP TPP "
      "GSH "
      "NAG GLC MAN GAL CIT ACT CLR PLM CLA RET STI MG CA NA MN FE CL NI CD K");
  return is_one_of(letters, codes);
}

bool looks_like_smiles(std::string_view text, const std::string& letters) {
  return text.size() <= longest_smiles && letters.size() >= 3 &&
         2 * std::ranges::count(letters, 'C') >= std::ssize(letters) - 1 && is_smiles(text);
}

}  // namespace

CleanSequence clean_sequence(std::string_view text) {
  // As an oligonucleotide is ordered.
  if (text.starts_with("5'") && text.ends_with("3'") && text.size() > 4) {
    text = trim(text.substr(2, text.size() - 4));
    text.remove_prefix(text.starts_with('-') ? 1 : 0);
    text.remove_suffix(text.ends_with('-') ? 1 : 0);
  }
  CleanSequence clean;
  for (const char letter : text) {
    if (letter == '-' || letter == '.') {
      ++clean.gaps;
    } else if (std::isdigit(static_cast<unsigned char>(letter)) == 0 &&
               std::isspace(static_cast<unsigned char>(letter)) == 0) {
      clean.letters += static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    }
  }
  clean.had_stop = clean.letters.ends_with('*');
  clean.letters.erase(clean.letters.find_last_not_of('*') + 1);
  return clean;
}

EntityKind guess_kind(std::string_view text, const std::string& letters, const std::string& name,
                      AmbiguousAs answer) {
  if (answer == AmbiguousAs::protein) return EntityKind::protein;
  const auto typed = [&](const char* kind) { return fmt::format(">{}|{}", name.empty() ? "B" : name, kind); };
  const bool has_uracil = contains(letters, "U") && !contains(letters, "T");
  const bool is_nucleic = looks_like_nucleic_acid(letters);
  if (is_nucleic &&
      (answer == AmbiguousAs::nucleic_acid || (has_uracil && count_others(letters, "ACGU") == 0))) {
    return has_uracil ? EntityKind::rna : EntityKind::dna;
  }
  const std::string or_protein = "; if it really is a protein, add --protein";
  if (looks_like_smiles(text, letters)) {
    fail(Fault::usage, "looks like a ligand's SMILES", "make its header " + typed("smiles") + or_protein);
  }
  if (is_nucleic) {
    fail(Fault::usage, "looks like DNA or RNA",
         "to fold it as such, make its header " + typed(has_uracil ? "rna" : "dna") +
             " or add --dna; translate a gene" + or_protein);
  }
  const bool is_named_so =
      is_one_of(lower_case(name), {"ligand", "lig", "ion", "cofactor", lower_case(letters)});
  if (is_common_ligand(letters) || (text.size() <= 3 && is_named_so && name.size() > 1)) {
    fail(Fault::usage, "looks like a ligand's code", "make its header " + typed("ccd") + or_protein);
  }
  return EntityKind::protein;
}

std::optional<std::size_t> find_invalid_letter(const std::string& letters, EntityKind kind) {
  const std::size_t index = letters.find_first_not_of(alphabet_of(kind));
  return index == std::string::npos ? std::nullopt : std::optional(index);
}

Problem invalid_letter(const std::string& letters, std::size_t index, EntityKind kind,
                       const std::string& chain) {
  const char letter = letters[index];
  const std::string start =
      fmt::format("'{}' at position {} of {} is not ", printable({&letter, 1}), index + 1, chain);
  if (kind != EntityKind::protein) {
    return {start + "a base of " + upper_case(name_of(kind)),
            "use the letters " + std::string(alphabet_of(kind))};
  }
  return {start + "an amino acid",
          letter == '*'   ? "a stop codon ends the protein: remove all from there on"
          : letter == '>' ? "start a new line before it"
          : letter == 'U' ? "the engines know no selenocysteine by its letter; C is the nearest"
          : contains("()=#[@", {&letter, 1}) ? "if this is a ligand, give it a header such as >L|smiles"
                                             : "replace it, or use X for an unknown residue"};
}

plan::Entity polymer_of(EntityKind kind, std::string_view text) {
  const CleanSequence clean = clean_sequence(text);
  const std::string chain = "the " + name_of(kind);
  if (clean.letters.empty()) fail(Fault::usage, chain + " has no sequence", "give it one, or remove it");
  if (clean.gaps > 0) fail(Fault::usage, chain + " has gaps", "remove each - and . from its sequence");
  if (const auto index = find_invalid_letter(clean.letters, kind)) {
    throw Error(Fault::usage, invalid_letter(clean.letters, *index, kind, chain));
  }
  return {.kind = kind, .sequence = clean.letters};
}

}  // namespace molrun::workloads
