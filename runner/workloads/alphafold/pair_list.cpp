#include "workloads/alphafold/pair_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "analysis/formats/gzip.hpp"
#include "support/console.hpp"
#include "support/spreadsheet.hpp"
#include "workloads/alphafold/targets.hpp"

namespace molrun::workloads {
namespace {

constexpr int most_title_rows = 20;

class PairListReader {
 public:
  // A protein is found by its whole name, or by a part of a name such as sp|P69905|HBA_HUMAN.
  explicit PairListReader(const std::vector<FastaRecord>& proteins) {
    for (const FastaRecord& protein : proteins) {
      by_name_[protein.name].push_back(&protein);
      for (const std::string& part : split(protein.name, '|')) by_name_[part].push_back(&protein);
    }
    by_name_.erase("");
  }

  // To be asked of each row until the answer is no. Only one of these rows may have the form of a pair, so
  // that pairs with misspelt names are not taken for more headers.
  bool is_title_or_header(const Strings& cells) {
    const auto is_data = [&](const std::string& cell) {
      return parse_number(cell) || by_name_.contains(cell);
    };
    if (++title_rows_ > most_title_rows || std::ranges::any_of(cells, is_data)) return false;
    std::string spaced = join(cells, " ");
    std::ranges::replace_if(
        spaced, [](char letter) { return letter == ',' || letter == ';'; }, ' ');
    if (std::ranges::all_of(words(spaced), is_data)) return false;  // a pair, with the wrong separator
    const bool looks_like_pair =
        cells.size() > 1 && words(cells[0]).size() == 1 && words(cells[1]).size() == 1;
    return !looks_like_pair || !std::exchange(has_header_, true);
  }

  [[nodiscard]] FastaRecord read_pair(Strings cells) const {
    if (cells.size() < 2 || cells.size() > 4) {
      fail(Fault::usage, "a line has two names, and may have the copies of each",
           "write it as HBA,HBB,2,2, with the same separator in every line");
    }
    cells.resize(4);
    const FastaRecord first = find_protein(cells[0]);
    const FastaRecord second = find_protein(cells[1]);
    return complex_of(first, second, {read_copies(cells[2]), read_copies(cells[3])});
  }

 private:
  [[nodiscard]] FastaRecord find_protein(const std::string& name) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) {
      fail(Fault::usage, "no sequence is called '" + name + "'",
           "use the first word of a header in the FASTA files");
    }
    const Strings& chains = found->second.front()->chains;
    for (const FastaRecord* other : found->second) {
      if (other->chains == chains) continue;
      fail(Fault::usage, "several sequences are called '" + name + "'", "give each its own name");
    }
    return {name, chains};
  }

  // pandas writes 2.0 in a column that has empty cells.
  static std::int64_t read_copies(const std::string& cell) {
    if (cell.empty()) return 1;
    const double copies = parse_number(cell).value_or(0);
    if (copies < 1 || copies > static_cast<double>(chain_letters.size()) || copies != std::floor(copies)) {
      fail(Fault::usage, "'" + cell + "' is no number of copies", "give one from 1 to 62, after both names");
    }
    return static_cast<std::int64_t>(copies);
  }

  std::map<std::string, std::vector<const FastaRecord*>> by_name_;
  int title_rows_ = 0;
  bool has_header_ = false;
};

// A list that was typed by hand may have another separator on some of its lines.
Strings cells_of(const SpreadsheetRow& row) {
  Strings cells = row.cells;
  if (cells.size() != 1 || contains(cells[0], "\"")) return cells;
  for_each_row(row.cells[0], "", [&](const SpreadsheetRow& again) { cells = again.cells; });
  return cells;
}

}  // namespace

FastaRecord complex_of(const FastaRecord& first, const FastaRecord& second,
                       std::array<std::int64_t, 2> copies) {
  FastaRecord complex;
  for (const auto& [part, count] : {std::pair(&first, copies[0]), {&second, copies[1]}}) {
    complex.name +=
        (complex.name.empty() ? "" : "+") + part->name + (count > 1 ? fmt::format("x{}", count) : "");
    for (std::int64_t i = 0; i < count; ++i) append(complex.chains, part->chains);
  }
  return complex;
}

std::vector<FastaRecord> read_pair_list(const fs::path& file, const std::vector<FastaRecord>& proteins) {
  PairListReader reader(proteins);
  std::vector<FastaRecord> pairs;
  for_each_row(plain_text(analysis::read_unpacked(file, most_input_bytes), file), file,
               [&](const SpreadsheetRow& row) {
                 const std::string place = fmt::format("{}:{}", file.string(), row.line);
                 Strings cells = cells_of(row);
                 for (std::string& cell : cells) cell = printable(cell);
                 if (pairs.empty() && reader.is_title_or_header(cells)) {
                   return say(place + ": '" + join(cells, ",") + "' is taken for a header");
                 }
                 if (pairs.size() == most_pairs) {
                   fail(Fault::usage, fmt::format("{}: it has over {} pairs", file.string(), most_pairs),
                        "split the list into several");
                 }
                 pairs.push_back(at_place(place, [&] { return reader.read_pair(cells); }));
               });
  if (pairs.empty()) {
    fail(Fault::usage, file.string() + ": it names no pair of the given sequences",
         "write lines such as: HBA,HBB");
  }
  return pairs;
}

}  // namespace molrun::workloads
