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

// The columns of the two partners' names and of their copies.
struct PairColumns {
  std::vector<std::size_t> names{0, 1};
  std::array<std::optional<std::size_t>, 2> copies{2, 3};
  std::size_t count = 4;
  Strings unused;  // their headers
};

// "Bait_copies", "baitCopies" and "copies1" have two each.
Strings words_of_header(const std::string& header) {
  static const Pattern start("([A-Z][a-z]+|[0-9]+)");
  static const Pattern other("[^a-z0-9]", Pattern::Use::match);
  return words(other.replace_in(lower_case(start.replace_in(header, " \\1")), " "));
}

bool has_word(const std::string& header, const Strings& wanted) {
  return std::ranges::any_of(words_of_header(header),
                             [&](const std::string& word) { return is_one_of(word, wanted); });
}

const Strings copy_words = words("copies copy stoichiometry stoich");
const Strings count_words = words("n na nb num number count counts");
const std::array<Strings, 2> partner_words{words("bait baits first a na 1"),
                                           words("prey preys second b nb 2")};

// "bait_n" is, and "spectral count" and "number of replicates" are not. `names` are the partners' headers.
bool is_header_of_copies(const std::string& header, const std::string& names) {
  Strings known = words_of_header(names + " of protein chain");
  for (const Strings& more : {count_words, partner_words[0], partner_words[1]}) append(known, more);
  const auto is_known = [&](const std::string& word) { return is_one_of(word, known); };
  return (has_word(header, copy_words) && !has_word(header, {"cell"})) ||
         (has_word(header, count_words) && std::ranges::all_of(words_of_header(header), is_known));
}

// Which partner a column of copies names: by a word of that partner's own header, or else by a usual word.
std::optional<std::size_t> partner_named(const std::string& header, const std::array<std::string, 2>& names) {
  const Strings first = words_of_header(names[0]);
  const Strings second = words_of_header(names[1]);
  for (const std::string& word : words_of_header(header)) {
    if (is_one_of(word, first) != is_one_of(word, second)) return is_one_of(word, first) ? 0 : 1;
  }
  if (has_word(header, partner_words[0])) return 0;
  return has_word(header, partner_words[1]) ? std::optional<std::size_t>(1) : std::nullopt;
}

// Those called bait and prey, or else the first two that are neither copies nor the index that pandas and R
// write.
std::vector<std::size_t> columns_of_names(const Strings& header) {
  std::vector<std::size_t> called_so;
  std::vector<std::size_t> possible;
  for (std::size_t i = 0; i < header.size(); ++i) {
    const std::string text = lower_case(header[i]);
    if (is_one_of(text, {"bait", "prey"})) called_so.push_back(i);
    const bool is_index = i == 0 && header.size() > 2 && is_one_of(text, {"", "index", "unnamed: 0"});
    if (!is_index && !has_word(text, copy_words)) possible.push_back(i);
  }
  if (called_so.size() == 2) return called_so;
  if (possible.size() < 2) return {0, 1};
  return {possible[0], possible[1]};
}

PairColumns columns_under(const Strings& header) {
  PairColumns columns{.names = columns_of_names(header), .copies = {}, .count = header.size()};
  const std::array names{header[columns.names[0]], header[columns.names[1]]};
  const std::string both = names[0] + " " + names[1];
  std::vector<std::size_t> of_copies;
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (std::ranges::count(columns.names, i) > 0 || (i == 0 && header[i].empty())) continue;
    if (is_header_of_copies(header[i], both)) {
      of_copies.push_back(i);
    } else {
      columns.unused.push_back(header[i].empty() ? fmt::format("column {}", i + 1) : header[i]);
    }
  }
  for (const std::size_t i : of_copies) {
    const auto named = partner_named(header[i], names);
    const bool is_vague = !named && of_copies.size() == 1 && has_word(header[i], count_words) &&
                          !has_word(header[i], copy_words);
    auto& column = columns.copies.at(named.value_or(columns.copies[0] ? 1 : 0));
    if (is_vague || column) {
      fail(Fault::usage, fmt::format("it is not clear what the column '{}' counts", header[i]),
           "call it 'bait copies' or 'prey copies'; or call it 'remarks' to leave it out");
    }
    column = i;
  }
  // The header need not name the copies.
  for (auto& column : columns.copies) {
    if (!column && columns.unused.empty()) column = columns.count++;
  }
  return columns;
}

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
    if (looks_like_pair && std::exchange(has_seen_form_of_pair_, true)) return false;
    if (cells.size() > 1 && (looks_like_pair || cells.size() >= header_.size())) header_ = cells;
    return true;
  }

  // To be called once the rows above the first pair have been read.
  void read_header(const fs::path& file) {
    if (!header_.empty()) columns_ = at_place(file.string(), [&] { return columns_under(header_); });
    if (!columns_.unused.empty()) {
      warn(file.string() + ": these columns are not used: " + join(columns_.unused, ", "));
    }
  }

  [[nodiscard]] InputTarget read_pair(Strings cells) const {
    if (cells.size() <= columns_.names[1] || cells.size() > columns_.count) {
      fail(Fault::usage, "a line has two names, and may have the copies of each",
           "write it as HBA,HBB,2,2, with the same separator in every line; a header has to name any other "
           "column");
    }
    cells.resize(columns_.count);
    const InputTarget first = proteins_.at(cells[columns_.names[0]]);
    const InputTarget second = proteins_.at(cells[columns_.names[1]]);
    const auto copies = [&](const std::optional<std::size_t>& column) {
      return !column || is_one_of(cells[*column], {"", "NA"}) ? 1 : read_copies(cells[*column]);
    };
    return complex_of(first, second, {copies(columns_.copies[0]), copies(columns_.copies[1])});
  }

 private:
  RecordIndex proteins_;
  int title_rows_ = 0;
  bool has_seen_form_of_pair_ = false;
  Strings header_;
  PairColumns columns_;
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
      for (InputChain chain : part.chains) {
        chain.id.clear();
        chain.is_prey = is_prey;
        add_copies(complex, chain, 1);
      }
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
                 if (pairs.empty()) reader.read_header(file);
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
