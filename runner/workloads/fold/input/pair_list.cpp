#include "workloads/fold/input/pair_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/formats/gzip.hpp"
#include "support/console.hpp"
#include "support/pattern.hpp"
#include "support/spreadsheet.hpp"
#include "workloads/fold/input/record_index.hpp"

namespace molrun::workloads {
namespace {

constexpr int most_title_rows = 20;

class PairListReader {
 public:
  explicit PairListReader(const InputTargets& proteins) : proteins_(proteins) {}

  // To be asked of each row until the answer is no. Only one of these rows may have the form of a pair, so
  // that pairs with misspelt names are not taken for more headers.
  bool is_title_or_header(const Strings& cells) {
    const auto is_data = [&](const std::string& cell) {
      return parse_number(cell) || proteins_.contains(cell);
    };
    if (++title_rows_ > most_title_rows || std::ranges::any_of(cells, is_data)) return false;
    std::string spaced = join(cells, " ");
    std::ranges::replace_if(
        spaced, [](char letter) { return letter == ',' || letter == ';'; }, ' ');
    if (std::ranges::all_of(words(spaced), is_data)) return false;  // a pair, with the wrong separator
    const bool looks_like_pair =
        cells.size() > 1 && words(cells[0]).size() == 1 && words(cells[1]).size() == 1;
    if (!looks_like_pair) return true;
    if (!is_remark_.empty()) return false;
    // Further columns hold copies only if the header has them so.
    const Pattern copies(R"((?i)cop(y|ies)|count|num|stoich|^$|^n(_.*|.)?$)", Pattern::Use::match);
    for (const std::string& cell : cells) is_remark_.push_back(!copies.matches(cell));
    return true;
  }

  [[nodiscard]] InputTarget read_pair(Strings cells) const {
    for (std::size_t i = cells.size(); i-- > 2;) {
      if (i < is_remark_.size() && is_remark_[i]) cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(i));
    }
    if (cells.size() < 2 || cells.size() > 4) {
      fail(Fault::usage, "a line has two names, and may have the copies of each",
           "write it as HBA,HBB,2,2, with the same separator in every line");
    }
    cells.resize(4);
    const InputTarget first = proteins_.at(cells[0]);
    const InputTarget second = proteins_.at(cells[1]);
    const auto copies = [](const std::string& cell) { return cell.empty() ? 1 : read_copies(cell); };
    return complex_of(first, second, {copies(cells[2]), copies(cells[3])});
  }

 private:
  RecordIndex proteins_;
  int title_rows_ = 0;
  std::vector<bool> is_remark_;  // for each column, once the header has been read
};

// A list that was typed by hand may have another separator on some of its lines.
Strings cells_of(const SpreadsheetRow& row) {
  Strings cells = row.cells;
  if (cells.size() != 1 || contains(cells[0], "\"")) return cells;
  for_each_row(row.cells[0], "", [&](const SpreadsheetRow& again) { cells = again.cells; });
  return cells;
}

}  // namespace

InputTarget complex_of(const InputTarget& bait, const InputTarget& prey, std::array<std::int64_t, 2> copies) {
  InputTarget complex;
  for (const bool is_prey : {false, true}) {
    const InputTarget& part = is_prey ? prey : bait;
    const std::int64_t count = copies.at(is_prey ? 1 : 0);
    if (!part.target.own_key.empty()) {
      fail(Fault::usage,
           fmt::format("{} cannot be one of a pair, as its file has '{}'", part.target.name,
                       part.target.own_key),
           "give it as FASTA");
    }
    complex.target.name +=
        (is_prey ? "+" : "") + part.target.name + (count > 1 ? fmt::format("x{}", count) : "");
    for (std::int64_t i = 0; i < count; ++i) {
      for (const InputChain& chain : part.chains)
        add_copies(complex, {chain.molecule, "", chain.record, is_prey}, 1);
    }
  }
  return complex;
}

InputTargets read_pair_list(const fs::path& file, const InputTargets& proteins) {
  PairListReader reader(proteins);
  InputTargets pairs;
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
