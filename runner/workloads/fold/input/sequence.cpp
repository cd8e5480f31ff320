#include "workloads/fold/input/sequence.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/pattern.hpp"
#include "workloads/fold/input/ligand.hpp"

namespace molrun::workloads {
namespace {

using plan::EntityKind;

constexpr std::size_t shortest_gene = 15;
constexpr std::size_t shortest_oligonucleotide = 4;
constexpr std::size_t longest_smiles = 1000;
constexpr std::int64_t shortest_numbered = 10;  // a shorter word with a number is a name or a code
constexpr std::string_view digits = "0123456789";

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

// Such as TATAWAWR, in which W and R each stand for two bases. Many a peptide has only such letters too, so
// without --dna most have to be plain bases.
bool looks_like_motif(const std::string& letters, AmbiguousAs answer) {
  if (letters.find_first_not_of("ACGTUNRYSWKMBDHV") != std::string::npos) return false;
  return answer == AmbiguousAs::nucleic_acid ||
         (count_others("ACGT", letters) == 0 && 5 * count_others(letters, "ACGTN") < std::ssize(letters));
}

// These are no codes, but are peptides.
bool is_name_of_ligand(const std::string& letters) {
  static const Strings names =
      words("NADH NADP NADPH FADH CAMP CGMP DATP DCTP DGTP DTTP AMPPNP GMPPNP GPPNHP HEME HAEM EDTA IPTG");
  return is_one_of(letters, names);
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

// As an oligonucleotide is ordered, it has 5'- and -3' around it.
std::string_view without_ends(std::string_view text) {
  if (!text.starts_with("5'") || !text.ends_with("3'") || text.size() <= 4) return text;
  text = trim(text.substr(2, text.size() - 4));
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  text.remove_suffix(text.ends_with('-') ? 1 : 0);
  return text;
}

bool is_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; }

std::int64_t count_between(std::string_view text, char first, char last) {
  return std::ranges::count_if(text, [=](char letter) { return letter >= first && letter <= last; });
}

// A number that touches a letter has to be a position: of the residue after it, or of the one before it.
void reject_stray_numbers(std::string_view text) {
  const std::int64_t length = std::ranges::count_if(text, is_letter);
  std::int64_t before = 0;
  for (std::size_t at = text.find_first_of(digits), end = 0; at < text.size();
       at = text.find_first_of(digits, end)) {
    before += std::ranges::count_if(text.substr(end, at - end), is_letter);
    end = std::min(text.find_first_not_of(digits, at), text.size());
    const std::int64_t number = parse_integer(text.substr(at, end - at)).value_or(0);
    const bool follows = at > 0 && is_letter(text[at - 1]);
    const bool leads = end < text.size() && is_letter(text[end]);
    const bool is_position =
        follows ? before >= shortest_numbered && number >= before && (!leads || number <= before + 1)
                : !leads || length >= shortest_numbered;
    if (is_position) continue;
    fail(Fault::usage,
         fmt::format("it has the number {} among its letters, as a name or a ligand's code would", number),
         "give the residues alone; a ligand's code needs a header such as >L|ccd, and a modified residue an "
         "engine's JSON or YAML");
  }
}

// Empty unless it has both capitals and small letters.
std::string mixed_case_letters(std::string_view text) {
  const bool is_mixed = count_between(text, 'a', 'z') > 0 && count_between(text, 'A', 'Z') > 0;
  std::string letters(is_mixed ? text : "");
  std::erase_if(letters, std::not_fn(is_letter));
  return letters;
}

}  // namespace

void reject_annotations(std::string_view text, EntityKind kind) {
  static const Pattern mark("((?:^|[A-Z])(?:p[STYH]|(?:ac|me|ph|ub|su|ox|cr|cit)(?:[A-Z]|$)))");
  const auto found = kind == EntityKind::protein ? mark.find_in(mixed_case_letters(text)) : std::nullopt;
  if (found) {
    fail(Fault::usage, "it has '" + *found + "', which looks like the mark of a modified residue",
         "give modifications in an engine's JSON or YAML; if these letters are residues, write them as "
         "capitals");
  }
  if (count_between(text, '0', '9') > 0) reject_stray_numbers(without_ends(text));
}

bool has_stray_small_letters(std::string_view text) {
  static const Pattern stray("(^|[A-Z])[a-z]{1,2}([A-Z]|$)", Pattern::Use::match);
  return stray.matches(mixed_case_letters(text));
}

CleanSequence clean_sequence(std::string_view text) {
  CleanSequence clean;
  for (const char letter : without_ends(text)) {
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
  const bool is_nucleic = looks_like_nucleic_acid(letters) ||
                          (answer == AmbiguousAs::nucleic_acid && count_others(letters, "ACGTUN") == 0 &&
                           !is_common_ligand(letters));
  if (is_nucleic &&
      (answer == AmbiguousAs::nucleic_acid || (has_uracil && count_others(letters, "ACGU") == 0))) {
    return has_uracil ? EntityKind::rna : EntityKind::dna;
  }
  const std::string or_protein =
      "; if it really is a protein, " +
      (answer == AmbiguousAs::question ? "add --protein" : "make its header " + typed("protein"));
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
  if (is_name_of_ligand(letters)) {
    fail(Fault::usage, "looks like a ligand's name",
         "give the PDB's code for it, such as NAI for NADH, under the header " + typed("ccd") + or_protein);
  }
  if (looks_like_motif(letters, answer)) {
    fail(Fault::usage, "could be DNA or RNA with letters that stand for several bases",
         "choose a base for each, or write N" + or_protein);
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
            "use the letters " + std::string(alphabet_of(kind)) +
                (letter == 'U' || letter == 'T' ? "; a header such as >B|dna or >B|rna says which kind it is"
                                                : "")};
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
  at_place(chain, [&] { reject_annotations(text, kind); });
  return {.kind = kind, .sequence = clean.letters};
}

}  // namespace molrun::workloads
