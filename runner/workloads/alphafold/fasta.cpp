#include "workloads/alphafold/fasta.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/encoding.hpp"
#include "support/error.hpp"

namespace molrun::workloads {
namespace {

constexpr std::string_view amino_acids = "ACDEFGHIKLMNPQRSTVWYX";
constexpr std::string_view nucleotides = "ACGTUN";
constexpr std::size_t shortest_gene = 15;         // a shorter run of those letters may well be a peptide
constexpr std::size_t examined_letters = 10'000;  // of a line that is split into words
constexpr std::size_t most_sequences = 1'000'000;

// "Met Gln Ile" has only letters of amino acids, too.
bool is_in_three_letter_code(std::string_view line) {
  const Strings parts = words(replace_all(lower_case(line.substr(0, examined_letters)), "-", " "));
  const auto is_code = [](const std::string& word) {
    return word.size() == 3 &&
           contains("ala arg asn asp cys gln glu gly his ile leu lys met phe pro ser thr trp tyr val", word);
  };
  return std::ranges::count_if(parts, is_code) >= 4;
}

// A few letters may stand for several bases.
bool looks_like_a_gene(const std::string& chain) {
  const auto others = std::ranges::count_if(
      chain, [](char letter) { return nucleotides.find(letter) == std::string_view::npos; });
  return chain.size() >= shortest_gene && 20 * others < std::ssize(chain);
}

class FastaReader {
 public:
  FastaReader(std::string name, bool is_surely_protein)
      : name_(std::move(name)), is_surely_protein_(is_surely_protein) {}

  Fasta read(std::string_view text) && {
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
      ++line_;
      end = std::min(text.find('\n', start), text.size());
      const std::string_view line = trim(text.substr(start, end - start));
      if (line.empty() || line.starts_with(';') || line.starts_with('#')) {
        has_paused_ = !chain_.empty();
        continue;
      }
      if (line.starts_with('>')) {
        has_header_ = true;
        const Strings header = words(line.substr(1, examined_letters));
        start_record(header.empty() ? "" : header.front());
        continue;
      }
      if (fasta_.records.empty()) start_record("");
      question(line);
      for (const char letter : line) {
        take(static_cast<char>(std::toupper(static_cast<unsigned char>(letter))));
      }
    }
    if (fasta_.records.empty()) {
      fail(Fault::usage, name_ + ": it holds no sequence", "write one, such as MKTAYIAKQR");
    }
    end_chain();
    return std::move(fasta_);
  }

 private:
  // It is kept until the chain's end, since DNA is best called that, and not a protein with a U in it.
  struct InvalidLetter {
    char letter;
    std::size_t line;
    std::size_t position;
  };

  [[nodiscard]] std::string place(std::size_t line) const { return fmt::format("{}:{}: ", name_, line); }

  [[nodiscard]] std::string chain_name() const {
    return chains_ < 26 ? std::string("chain ") + static_cast<char>('A' + chains_)
                        : fmt::format("sequence {}", chains_ + 1);
  }

  void start_record(const std::string& name) {
    if (!fasta_.records.empty()) end_chain();
    fasta_.records.push_back({printable(name)});
    first_line_ = line_;
  }

  // What could make another protein of it than was meant.
  void question(std::string_view line) {
    if (is_in_three_letter_code(line)) {
      fail(Fault::usage, place(line_) + "this is the three-letter code", "write one letter for each residue");
    }
    const bool follows_title =
        !has_header_ && line_ == first_line_ + 1 && !chain_.empty() && 2 * chain_.size() < line.size();
    if ((has_paused_ || follows_title) && !std::exchange(is_questioned_, true)) {
      fasta_.changes.push_back(place(line_) + "this line is taken to continue " + chain_name() +
                               "; a new sequence needs a line with > before it");
    }
  }

  void take(char letter) {
    if (std::isdigit(static_cast<unsigned char>(letter)) != 0 || letter == ' ' || letter == '\t') return;
    if (letter == ':') return end_chain();
    if (letter == '-' || letter == '.') {
      ++gaps_;
      return;
    }
    if (!stranger_ && amino_acids.find(letter) == std::string_view::npos) {
      stranger_ = {letter, line_, chain_.size() + 1};
    }
    chain_ += letter;
  }

  void end_chain() {
    if (chain_.ends_with('*')) {
      chain_.erase(chain_.find_last_not_of('*') + 1);
      if (stranger_ && stranger_->position > chain_.size()) stranger_.reset();
      fasta_.changes.push_back(place(first_line_) + "the closing * of " + chain_name() + " is left out");
    }
    if (gaps_ > 0) {
      fasta_.changes.push_back(place(first_line_) + chain_name() + " is taken without its " +
                               count_of(std::exchange(gaps_, 0), "gap"));
    }
    require_protein();
    fasta_.records.back().chains.push_back(std::exchange(chain_, {}));
    if (++chains_ > most_sequences) {
      fail(Fault::usage, fmt::format("{}: it holds over {} sequences", name_, most_sequences),
           "check that this is the file you meant");
    }
    has_paused_ = is_questioned_ = false;
    first_line_ = line_;
  }

  void require_protein() const {
    if (chain_.empty()) {
      fail(Fault::usage, place(first_line_) + chain_name() + " is empty",
           "give it a sequence, or remove its header or colon");
    }
    if (!is_surely_protein_ && looks_like_a_gene(chain_)) {
      fail(Fault::usage, place(first_line_) + chain_name() + " looks like DNA or RNA",
           "translate it; if it really is a protein, add --protein");
    }
    if (!stranger_) return;
    const auto [letter, line, position] = *stranger_;
    fail(Fault::usage,
         fmt::format("{}'{}' at position {} of {} is not an amino acid", place(line), printable({&letter, 1}),
                     position, chain_name()),
         letter == '*'   ? "a stop codon ends the protein: remove all from there on"
         : letter == '>' ? "start a new line before it"
         : letter == 'U' ? "AlphaFold knows no selenocysteine; C is the nearest"
                         : "replace it, or use X for an unknown residue");
  }

  std::string name_;
  bool is_surely_protein_;
  Fasta fasta_;
  std::size_t line_ = 0;
  std::size_t chains_ = 0;  // that have ended
  std::string chain_;
  std::size_t first_line_ = 0;  // of the chain
  bool has_paused_ = false;     // for a blank line or a comment
  bool is_questioned_ = false;
  bool has_header_ = false;
  int gaps_ = 0;
  std::optional<InvalidLetter> stranger_;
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

Fasta parse_fasta(std::string text, const std::string& name, bool is_surely_protein) {
  return FastaReader(name, is_surely_protein).read(plain_text(std::move(text), name));
}

}  // namespace molrun::workloads
