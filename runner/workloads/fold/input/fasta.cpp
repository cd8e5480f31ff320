#include "workloads/fold/input/fasta.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/encoding.hpp"
#include "support/pattern.hpp"
#include "workloads/fold/input/fasta_header.hpp"
#include "workloads/fold/input/ligand.hpp"

namespace molrun::workloads {
namespace {

constexpr std::size_t examined_letters = 10'000;  // of a line that is split into words
constexpr std::size_t longest_peptide_of_bases =
    14;  // in the PDB, a longer chain of only A, C, G and T is DNA
constexpr std::size_t most_sequences = 1'000'000;
constexpr std::int64_t narrowest_wrapping = 50;

// "Met Gln Ile" and "MetGlnIle" have only letters of amino acids, too. ALAALAALAALA is taken as it stands.
bool is_in_three_letter_code(std::string_view line) {
  static const std::string code =
      "(Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val)";
  static const Pattern joined("^(" + code + "[- ]?){2,}$|" + code + "{4}|(?i:^" + code + "{4,}$)",
                              Pattern::Use::match);
  static const Pattern alanines("^((ALA)+|(ala)+)$", Pattern::Use::match);
  if (joined.matches(line) && !alanines.matches(line)) return true;
  const Strings parts = words(replace_all(lower_case(line.substr(0, examined_letters)), "-", " "));
  const auto is_code = [](const std::string& word) {
    return word.size() == 3 &&
           contains("ala arg asn asp cys gln glu gly his ile leu lys met phe pro ser thr trp tyr val", word);
  };
  return std::ranges::count_if(parts, is_code) >= 4;
}

class FastaReader {
 public:
  FastaReader(fs::path file, AmbiguousAs answer) : file_(std::move(file)), answer_(answer) {}

  Fasta read(std::string_view text) && {
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
      ++line_;
      end = std::min(text.find('\n', start), text.size());
      const std::string_view line = trim(text.substr(start, end - start));
      if (line.empty() || line.starts_with(';') || line.starts_with('#')) {
        has_paused_ = !text_.empty();
      } else if (line.starts_with('>')) {
        has_header_ = true;
        start_record(line.substr(1, examined_letters));
      } else {
        if (fasta_.records.empty()) start_record("");
        take(line);
      }
    }
    if (fasta_.records.empty()) {
      fail(Fault::usage, (file_.empty() ? "" : file_.string() + ": ") + "it holds no sequence",
           "write one, such as MKTAYIAKQR");
    }
    end_chain();
    return std::move(fasta_);
  }

 private:
  [[nodiscard]] std::string place(std::size_t line) const {
    return file_.empty() ? "" : fmt::format("{}:{}: ", file_.string(), line);
  }

  [[nodiscard]] std::string chain_name() const {
    return chains_ < 26 ? "chain " + plan::chain_id(chains_) : fmt::format("sequence {}", chains_ + 1);
  }

  // Runs `work`, and puts `start` in front of its failure's message.
  template <typename Work>
  static auto starting_with(const std::string& start, const Work& work) {
    try {
      return work();
    } catch (const Error& error) {
      fail(error.fault(), start + error.problem().message, error.problem().hint);
    }
  }

  void start_record(std::string_view header) {
    if (!fasta_.records.empty()) end_chain();
    header_ = starting_with(place(line_), [&] { return parse_header(header); });
    FastaRecord& record = fasta_.records.emplace_back();
    record.target.name = header_.name;
    record.is_typed = !header_.ids.empty();
    first_line_ = line_;
  }

  // Without a header, lines are surely one sequence only if a program has wrapped them.
  bool breaks_wrapping(std::string_view line) {
    const std::int64_t width =
        std::ranges::count_if(line, [](unsigned char letter) { return std::isalpha(letter) != 0; });
    if (width == 0) return false;
    const std::int64_t last = std::exchange(last_width_, width);
    return last > 0 && (last < narrowest_wrapping || last % 10 != 0 || width > last);
  }

  // What could make another protein of it than was meant.
  void question(std::string_view line) {
    if (is_in_three_letter_code(line)) {
      fail(Fault::usage, place(line_) + "this is the three-letter code", "write one letter for each residue");
    }
    const bool may_be_another = !has_header_ && breaks_wrapping(line) && !text_.empty();
    if ((has_paused_ || may_be_another) && !std::exchange(is_questioned_, true)) {
      fasta_.changes.push_back(place(line_) + "this line is taken to continue " + chain_name() +
                               "; a new sequence needs a line with > before it");
    }
  }

  void take(std::string_view line) {
    question(line);
    for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
      // A colon in a SMILES is a bond.
      end = header_.type == "smiles" ? line.size() : std::min(line.find(':', start), line.size());
      if (start > 0) {
        fasta_.records.back().has_colons = true;
        end_chain();
      }
      if (!text_.empty()) text_ += '\n';
      line_starts_.emplace_back(text_.size(), line_);
      text_ += line.substr(start, end - start);
    }
  }

  void end_chain() {
    std::string type = header_.type;
    Strings ids = header_.ids.empty() ? Strings{""} : header_.ids;
    // ColabFold's TYPE|TEXT|COPIES, in which ; stands for a SMILES's colon.
    if (const Strings fields = split(text_, '|');
        fields.size() > 1 && is_one_of(lower_case(fields[0]), {"protein", "dna", "rna", "ccd", "smiles"})) {
      type = lower_case(fields[0]);
      text_ = replace_all(fields[1], ";", ":");
      if (fields.size() > 2) {
        ids.resize(static_cast<std::size_t>(
            starting_with(place(first_line_), [&] { return read_copies(fields[2]); })));
      }
    }
    if (trim(text_).empty()) reject_empty_chain();
    const plan::Entity molecule =
        is_one_of(type, {"ccd", "smiles"}) ? read_ligand_chain(type) : read_polymer(type);
    FastaRecord& record = fasta_.records.back();
    for (const std::string& id : ids) {
      starting_with(place(first_line_), [&] { add_copies(record, {molecule, id, header_.name}, 1); });
    }
    if (++chains_ > most_sequences) {
      fail(Fault::usage, fmt::format("{}: it holds over {} sequences", file_.string(), most_sequences),
           "check that this is the file you meant");
    }
    text_.clear();
    line_starts_.clear();
    has_paused_ = is_questioned_ = false;
    first_line_ = line_;
  }

  [[noreturn]] void reject_empty_chain() const {
    fail(Fault::usage, place(first_line_) + chain_name() + " is empty",
         "give it a sequence, or remove its header or colon");
  }

  [[nodiscard]] plan::Entity read_ligand_chain(const std::string& type) const {
    return starting_with(place(first_line_), [&] {
      return type == "ccd" ? ligand_by_code(joined_text()) : ligand_by_smiles(joined_text());
    });
  }

  [[nodiscard]] std::string joined_text() const { return replace_all(std::string(trim(text_)), "\n", ""); }

  plan::Entity read_polymer(const std::string& type) {
    const CleanSequence clean = clean_sequence(text_);
    if (clean.letters.empty()) reject_empty_chain();
    const plan::EntityKind kind = kind_of(type, clean.letters);
    if (const auto index = find_invalid_letter(clean.letters, kind)) {
      const Problem problem = invalid_letter(clean.letters, *index, kind, chain_name());
      fail(Fault::usage, place(line_of(clean.letters[*index])) + problem.message, problem.hint);
    }
    at_place([&] { return place(first_line_) + chain_name(); }, [&] { reject_annotations(text_, kind); });
    const auto tell = [&](const std::string& change) {
      fasta_.changes.push_back(place(first_line_) + change);
    };
    if (kind == plan::EntityKind::protein && !is_questioned_ && has_stray_small_letters(text_)) {
      tell("the small letters in " + chain_name() + " are taken for plain residues");
    }
    if (clean.had_stop) tell("the closing * of " + chain_name() + " is left out");
    if (clean.gaps > 0) tell(chain_name() + " is taken without its " + count_of(clean.gaps, "gap"));
    fasta_.records.back().has_gaps |= clean.gaps > 0;

    plan::Entity molecule{.kind = kind, .sequence = clean.letters};
    molecule.is_single_sequence = header_.alignment == "empty";
    if (!header_.alignment.empty() && !molecule.is_single_sequence) molecule.alignment = header_.alignment;
    return molecule;
  }

  [[nodiscard]] plan::EntityKind kind_of(const std::string& type, const std::string& letters) const {
    using plan::EntityKind;
    if (!type.empty()) {
      return type == "dna" ? EntityKind::dna : type == "rna" ? EntityKind::rna : EntityKind::protein;
    }
    const bool takes_bases =
        header_.is_of_pdb && letters.size() > longest_peptide_of_bases && answer_ != AmbiguousAs::protein;
    if ((header_.names_nucleic_acid || takes_bases) &&
        letters.find_first_not_of("ACGTUN") == std::string::npos) {
      return kind_of_nucleic_acid(letters);
    }
    return starting_with(place(first_line_) + chain_name() + " ",
                         [&] { return guess_kind(joined_text(), letters, header_.name, answer_); });
  }

  [[nodiscard]] plan::EntityKind kind_of_nucleic_acid(const std::string& letters) const {
    using plan::EntityKind;
    if (!header_.nucleic_type.empty()) {
      return header_.nucleic_type == "dna" ? EntityKind::dna : EntityKind::rna;
    }
    if (contains(letters, "T")) return EntityKind::dna;
    if (contains(letters, "U")) return EntityKind::rna;
    if (answer_ == AmbiguousAs::nucleic_acid) return EntityKind::dna;
    fail(Fault::usage, place(first_line_) + chain_name() + " could be DNA or RNA",
         "write DNA or RNA in its header's description");
  }

  // The line on which the chain first has that letter.
  [[nodiscard]] std::size_t line_of(char letter) const {
    const std::size_t at = upper_case(text_).find(letter);
    std::size_t line = first_line_;
    for (const auto& [start, number] : line_starts_) line = start <= at ? number : line;
    return line;
  }

  fs::path file_;
  AmbiguousAs answer_;
  Fasta fasta_;
  FastaHeader header_;
  std::size_t line_ = 0;
  std::size_t chains_ = 0;  // that have ended
  bool has_header_ = false;
  std::int64_t last_width_ = 0;  // the letters in the last line that had any

  // Of the chain that is being read.
  std::string text_;
  std::vector<std::pair<std::size_t, std::size_t>> line_starts_;  // places in the text, and their lines
  std::size_t first_line_ = 0;
  bool has_paused_ = false;  // for a blank line or a comment
  bool is_questioned_ = false;
};

}  // namespace

std::string plain_text(std::string text, const std::string& name) {
  if (text.starts_with("{\\rtf") || text.starts_with("PK\3\4") || text.starts_with("%PDF") ||
      text.starts_with("\xD0\xCF")) {
    fail(Fault::usage, name + ": this is a document, and not plain text",
         "save it as plain text (.txt or .fasta)");
  }
  text = to_utf8(std::move(text), name);
  for (const char* mark : {"\xEF\xBB\xBF", "\xE2\x80\x8B"}) text = replace_all(std::move(text), mark, "");
  text = replace_all(replace_all(std::move(text), "\xC2\xA0", " "), "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

Fasta parse_fasta(std::string text, const fs::path& file, AmbiguousAs answer) {
  return FastaReader(file, answer).read(plain_text(std::move(text), file));
}

Fasta parse_sequences(const std::string& text, AmbiguousAs answer) {
  return FastaReader({}, answer).read(text);
}

}  // namespace molrun::workloads
