#include "analysis/formats/alignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/formats/gzip.hpp"
#include "support/console.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_small(char c) { return c >= 'a' && c <= 'z'; }
bool is_letter(char c) { return is_capital(c) || is_small(c); }

// ColabFold's "15,175<TAB>1,2" gives the lengths, and then the copies. Empty for any other comment.
std::vector<AlignedChain> chains_in_header(std::string_view line) {
  const Strings fields = words(line);
  if (fields.empty() || fields.size() > 2) return {};
  const Strings lengths = split(fields[0], ',');
  const Strings copies = fields.size() == 2 ? split(fields[1], ',') : Strings(lengths.size(), "1");
  if (lengths.size() != copies.size()) return {};
  std::vector<AlignedChain> chains;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const std::int64_t length = parse_integer(lengths[i]).value_or(0);
    const std::int64_t count = parse_integer(copies[i]).value_or(0);
    if (length < 1 || count < 1 || length > 10'000'000 || count > 10'000) return {};
    chains.push_back({static_cast<std::size_t>(length), static_cast<std::size_t>(count)});
  }
  return chains;
}

class AlignmentReader {
 public:
  explicit AlignmentReader(fs::path path) : path_(std::move(path)) {}

  ComplexAlignment read(const TextSource& content) && {
    std::string rest;
    char line_end = '\n';
    content([&](std::string_view block) {
      if (line_ == 0 && !contains(block, "\n") && contains(trim(block), "\r")) {
        line_end = '\r';  // as on old Macs
      }
      for (std::size_t end = block.find(line_end); end != std::string_view::npos;
           end = block.find(line_end)) {
        take_line(rest.empty() ? block.substr(0, end) : rest.append(block.substr(0, end)));
        rest.clear();
        block.remove_prefix(end + 1);
      }
      rest += block;
      if (std::ssize(rest) > longest_line) {
        reject(line_ + 1, "this line holds over " + format_bytes(longest_line), formats);
      }
    });
    take_line(rest);
    if (rows_.empty()) fail(Fault::usage, path_.string() + ": it holds no sequence", formats);
    if (is_stockholm_ && !has_ended_) {
      fail(Fault::usage, path_.string() + ": cut short: the closing // is missing",
           "copy it again, or repeat the search");
    }
    if (!is_stockholm_) drop_insertions();
    require_one_length();
    keep_query_columns();
    std::size_t length = 0;
    for (const AlignedChain& chain : chains_) length += chain.length;
    if (length != rows_.front().size()) {
      if (chains_.size() > 1) {
        warn(
            fmt::format("{}: its first line gives chains of {} residues in all, but the query has {}; "
                        "it is read as one chain",
                        path_.string(), length, rows_.front().size()));
      }
      chains_ = {{rows_.front().size()}};
    }
    return {std::move(rows_), std::move(chains_)};
  }

 private:
  static constexpr std::int64_t longest_line = 10'000'000;
  static constexpr std::size_t most_rows = 10'000'000;
  static constexpr const char* formats = "give an alignment in a3m, Stockholm or aligned FASTA";

  [[noreturn]] void reject(std::size_t line, const std::string& message, const std::string& hint) const {
    fail(Fault::usage, fmt::format("{}:{}: {}", path_.string(), line, message), hint);
  }

  void take_line(std::string_view line) {
    if (++line_ == 1 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    // MMseqs2 ends each alignment with a zero byte.
    line = trim(line.substr(std::min(line.find_first_not_of('\0'), line.size())));
    if (line.empty()) return;
    if (has_ended_) reject(line_, "a second alignment starts here", "split the file at each //");
    if (rows_.empty() && line.starts_with("# STOCKHOLM")) is_stockholm_ = true;
    if (line.starts_with('#')) {
      if (rows_.empty() && chains_.empty() && !is_stockholm_) chains_ = chains_in_header(line.substr(1));
      return;
    }
    if (is_stockholm_) {
      take_stockholm(line);
    } else if (line.starts_with('>')) {
      // HH-suite puts secondary structure and a consensus among the sequences.
      const std::string_view name = line.substr(1, line.find_first_of(" \t") - 1);
      is_annotation_ = name.starts_with("ss_") || name.starts_with("sa_") || name.starts_with("aa_");
      is_annotation_ = is_annotation_ && is_one_of(name.substr(3), {"dssp", "pred", "conf"});
      if (!is_annotation_) start_row();
    } else if (!is_annotation_) {
      if (rows_.empty()) {
        reject(line_, "this is neither a header (>) nor the start of a Stockholm file", formats);
      }
      extend(rows_.back(), line);
    }
  }

  void take_stockholm(std::string_view line) {
    has_ended_ = line == "//";
    if (has_ended_) return;
    const std::size_t space = line.find_first_of(" \t");
    if (space == std::string_view::npos) {
      reject(line_, "a name and a sequence should stand here", "the file may be cut short");
    }
    const auto [row, is_new] = row_by_name_.emplace(line.substr(0, space), rows_.size());
    if (is_new) start_row();
    extend(rows_[row->second], trim(line.substr(space)));
  }

  void start_row() {
    if (rows_.size() == most_rows) {
      reject(line_, fmt::format("the alignment has over {} sequences", most_rows),
             "filter it, as with hhfilter");
    }
    rows_.emplace_back();
    first_lines_.push_back(line_);
  }

  void extend(std::string& row, std::string_view text) const {
    if (text.ends_with('*')) text.remove_suffix(1);
    const auto is_foreign = [](char c) { return !is_letter(c) && c != '-' && c != '.'; };
    if (std::ranges::count_if(text, is_foreign) == 0) {  // which, unlike a search, is vectorised
      row += text;
      return;
    }
    for (const char c : text) {
      if (c == ' ' || c == '\t') continue;
      if (is_foreign(c)) {
        reject(line_, fmt::format("'{}' is neither a residue nor a gap", printable({&c, 1})),
               "replace it with X, or with - for a gap");
      }
      row += c;
    }
  }

  // In a3m, small letters are insertions, which no other row makes room for. Where all rows are equally long
  // as they are, small letters are residues like any other.
  void drop_insertions() {
    const auto is_insertion = [](char c) { return is_small(c) || c == '.'; };
    const auto is_as_long = [&](const std::string& row) { return row.size() == rows_.front().size(); };
    if (std::ranges::all_of(rows_, is_as_long) || std::ranges::none_of(rows_.front(), is_capital)) return;
    for (std::string& row : rows_) std::erase_if(row, is_insertion);
  }

  void require_one_length() const {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i].size() == rows_.front().size()) continue;
      reject(first_lines_[i],
             fmt::format("sequence {} has {}, but the first has {}", i + 1,
                         count_of(std::ssize(rows_[i]), "column"), rows_.front().size()),
             i + 1 == rows_.size() && i > 1 ? "the file may be cut short"
                                            : "align the sequences first, and keep one alignment to a file");
    }
  }

  void keep_query_columns() {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < rows_.front().size(); ++column) {
      if (is_letter(rows_.front()[column])) columns.push_back(column);
    }
    if (columns.empty()) {
      reject(first_lines_.front(), "the first sequence has no residue", "put the query first");
    }
    for (std::string& row : rows_) {
      if (columns.size() < row.size()) {
        for (std::size_t i = 0; i < columns.size(); ++i) row[i] = row[columns[i]];
        row.resize(columns.size());
      }
      for (char& c : row) c = is_letter(c) ? static_cast<char>(c & ~0x20) : '-';
    }
  }

  fs::path path_;
  std::size_t line_ = 0;
  bool is_stockholm_ = false;
  bool has_ended_ = false;
  bool is_annotation_ = false;
  Strings rows_;
  std::vector<AlignedChain> chains_;
  std::vector<std::size_t> first_lines_;
  std::unordered_map<std::string, std::size_t> row_by_name_;
};

}  // namespace

Strings read_alignment(const fs::path& path) { return read_complex_alignment(path).rows; }

ComplexAlignment read_complex_alignment(const fs::path& path) {
  return AlignmentReader(path).read([&](const TextVisitor& visit) { for_each_unpacked_block(path, visit); });
}

ComplexAlignment parse_alignment(std::string_view text, const fs::path& name) {
  return AlignmentReader(name).read([&](const TextVisitor& visit) { visit(text); });
}

}  // namespace molrun::analysis
