#include "workloads/fold/input/sample_sheet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/formats/gzip.hpp"
#include "support/console.hpp"
#include "support/pattern.hpp"
#include "support/spreadsheet.hpp"
#include "workloads/fold/input/edits.hpp"
#include "workloads/fold/input/ligand.hpp"
#include "workloads/fold/input/own_alignment.hpp"
#include "workloads/fold/input/pair_list.hpp"
#include "workloads/fold/input/record_index.hpp"
#include "workloads/fold/input/sequence_files.hpp"
#include "workloads/fold/input/sheet_header.hpp"

namespace molrun::workloads {
namespace {

constexpr int most_rows_above_header = 20;

// What people and programs write for an empty cell.
bool is_blank(const std::string& cell, Column column) {
  const std::string text = lower_case(cell);
  if (text == "na" && (column == Column::ligand || column == Column::ccd)) {
    if (cell == "Na") return false;
    fail(Fault::usage, "'" + cell + "' could be sodium or an empty cell",
         "write ccd:NA, or leave the cell empty");
  }
  return is_one_of(text, {"", "-", "n/a", "#n/a", "nan", "<na>", "null"}) ||
         (text == "na" && column != Column::name) ||
         (is_one_of(text, {"none", "empty"}) && column != Column::msa && column != Column::name) ||
         (column == Column::mutate && is_one_of(text, {"wt", "wild type", "wild-type", "wildtype"}));
}

// How many of the cells are headers that molrun knows; 0 if those are only of names.
std::int64_t count_headers(const Strings& cells) {
  std::int64_t known = 0;
  bool has_content = false;
  for (const std::string& cell : cells) {
    const Column kind = column_named(cell).kind;
    known += kind == Column::other ? 0 : 1;
    has_content |= kind > Column::name;
  }
  return has_content ? known : 0;
}

class SampleSheetReader {
 public:
  SampleSheetReader(fs::path file, const Strings& fasta_files, AmbiguousAs answer)
      : file_(std::move(file)),
        is_one_file_(fasta_files.size() == 1 && !fs::is_directory(fasta_files.front())),
        given_(read_sequence_files(fasta_files, {.answer = answer, .by_record = true})),
        records_(given_),
        answer_(answer) {}

  InputTargets read() && {
    for_each_row(plain_text(analysis::read_unpacked(file_, most_input_bytes), file_), file_,
                 [&](const SpreadsheetRow& row) {
                   at_place(
                       [&] { return place_of(row); },
                       [&] { columns_.empty() || follows_title(row) ? try_as_header(row) : add_row(row); });
                 });
    if (columns_.empty()) at_place(file_.string(), [] { reject_header(); });
    if (targets_.empty()) {
      fail(Fault::usage, file_.string() + ": no row is below its header", "add one for each target");
    }
    return std::move(targets_);
  }

 private:
  [[nodiscard]] std::string place_of(const SpreadsheetRow& row) const {
    return fmt::format("{}:{}", file_.string(), row.line);
  }

  [[noreturn]] static void reject_header() {
    fail(Fault::usage, "no header names the columns",
         "start it with a row such as: name,sequence,ligand; for a list of pairs, use --pair-list");
  }

  // A title such as "Mutants" passes for a header until the real one follows.
  [[nodiscard]] bool follows_title(const SpreadsheetRow& row) const {
    const auto is_record = [&](const std::string& cell) { return records_.contains(cell); };
    return targets_.empty() && count_headers(header_) == 1 && std::ranges::none_of(row.cells, is_record) &&
           count_headers(row.cells) >= (header_.size() == 1 ? 1 : 2);
  }

  void try_as_header(const SpreadsheetRow& row) {
    if (count_headers(row.cells) == 0) {
      if (++rows_above_ > most_rows_above_header) reject_header();
      return;
    }
    columns_ = read_sheet_header(row.cells);
    header_ = row.cells;
    // Without a column of names, the labels of the first sequence serve.
    auto names = std::ranges::find(columns_, Column::name, &SheetColumn::kind);
    if (names == columns_.end()) {
      names = std::ranges::find_if(columns_, [](const SheetColumn& column) {
        return column.is_label && column.kind != Column::chain_or_id;
      });
    }
    if (names != columns_.end()) names->kind = Column::name;
    Strings others;
    for (const SheetColumn& column : columns_) {
      const bool is_unused = column.kind == Column::other || (column.is_label && column.kind != Column::name);
      if (is_unused && !column.header.empty()) others.push_back(column.header);
    }
    if (!others.empty()) warn(place_of(row) + ": these columns are not used: " + join(others, ", "));
  }

  void add_row(const SpreadsheetRow& row) {
    if (row.cells == header_) return;  // of a sheet that was pasted below another
    if (targets_.size() == most_pairs) {
      fail(Fault::usage, fmt::format("the sheet has over {} rows", most_pairs), "split it into several");
    }
    target_ = {};
    edits_.clear();
    if (row.cells.size() > columns_.size()) {
      fail(Fault::usage, "the row has more cells than the header",
           "put a cell that has the separator in it in double quotes");
    }
    std::string name;
    std::vector<std::size_t> changes;  // their columns, which are read once all chains are there
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string& cell = row.cells[i];
      const SheetColumn& column = columns_[i];
      // Influenza has a protein called NA.
      if (!(holds_polymers(column) && records_.contains(cell)) && is_blank(cell, column.kind)) continue;
      if (column.kind == Column::name && name.empty()) name = printable(cell);
      if (column.is_label) require_label(column, cell);
      if (holds_polymers(column)) add_polymers(column, cell, row);
      if (column.kind > Column::rna) changes.push_back(i);
    }
    require_own_name_for_chain(name);
    if (target_.chains.empty()) start_from_given(name);
    if (!name.empty()) target_.target.name = name;
    if (target_.target.name.empty()) target_.target.name = fmt::format("line {}", row.line);
    for (const std::size_t i : changes) take_change(columns_[i], row.cells[i]);
    apply_edits(target_, edits_, file_.parent_path());
    if (!name.empty()) keep_name_if_it_tells_all(target_, name);
    targets_.push_back(std::move(target_));
  }

  void require_label(const SheetColumn& column, const std::string& cell) const {
    static const Pattern sequence(R"(^([A-Z:*\s]{20,}|[a-z:*]{20,})$)", Pattern::Use::match);
    if (!sequence.matches(cell) && !is_named_like_input(cell) && !records_.contains(cell)) return;
    fail(Fault::usage, "the column '" + column.header + "' could hold names, or a chain of its own",
         "call it 'name'; or to fold both, call the columns 'sequence 1' and 'sequence 2'");
  }

  void require_own_name_for_chain(const std::string& name) {
    const auto has_ids = [](const SheetColumn& column) {
      return column.is_label && column.kind == Column::chain_or_id;
    };
    if (std::ranges::none_of(columns_, has_ids) || names_.insert(name).second) return;
    fail(Fault::usage, "this row and an earlier one could be the chains of one complex",
         "put a complex in one row, as 'sequence 1' and 'sequence 2'; or give each row its own name");
  }

  void add_polymers(const SheetColumn& column, const std::string& cell, const SpreadsheetRow& row) {
    const std::size_t first = target_.chains.size();
    if (column.kind == Column::dna || column.kind == Column::rna) {
      const auto kind = column.kind == Column::dna ? plan::EntityKind::dna : plan::EntityKind::rna;
      for (const std::string& strand : split(cell, ':')) add_copies(target_, {polymer_of(kind, strand)}, 1);
    } else {
      add_sequences(column, cell, row);
    }
    for (std::size_t i = first; i < target_.chains.size(); ++i) target_.chains[i].column = column.number;
  }

  // A numbered column is for the chains of the sequence with that number.
  void add_edit_of_chains(const std::string& name, const SheetColumn& column, const std::string& cell) {
    if (!column.number.empty() &&
        std::ranges::count(target_.chains, column.number, &InputChain::column) == 0) {
      if (column.kind == Column::copies) return;
      fail(Fault::usage, "the row has no sequence for its '" + column.header + "'",
           "give it one, or empty that cell");
    }
    for (const std::string& item : items_of_edit(name, cell)) {
      const bool is_tied = !column.number.empty() && chain_named_in(item).empty();
      edits_[name] += is_tied ? fmt::format("{}:{},", column.number, item) : item + ",";
    }
  }

  void take_change(const SheetColumn& column, const std::string& cell) {
    const auto add_ligand = [&](const std::string& text) { edits_["ligand"] += text + ","; };
    switch (column.kind) {
      case Column::smiles:
        return add_ligand("smiles:" + cell);
      case Column::ccd:
        for (const std::string& code : items_of(cell, "; \t\n")) {
          add_ligand(contains(code, ":") ? code : "ccd:" + code);
        }
        return;
      case Column::ligand:
        return add_ligand(cell);
      case Column::copies:
        return add_edit_of_chains("copies", column, cell);
      case Column::range:
        return add_edit_of_chains("range", column, cell);
      case Column::mutate:
        return add_edit_of_chains("mutate", column, cell);
      default:
        return give_alignment(column.number, cell);
    }
  }

  // A cell has sequences, the name of a record, or the path of a FASTA file.
  void add_sequences(const SheetColumn& column, const std::string& cell, const SpreadsheetRow& row) {
    const AmbiguousAs answer = column.kind == Column::protein ? AmbiguousAs::protein : answer_;
    InputTargets parts;
    // A misspelt name must not become a peptide, as ACTIN would.
    const bool may_be_name = answer != AmbiguousAs::protein && cell.size() <= longest_name;
    if (is_named_like_input(cell)) {
      parts = read_sequence_files({file_.parent_path() / cell}, {.answer = answer, .is_complex = true});
    } else if ((may_be_name && !given_.empty()) || records_.contains(cell)) {
      parts = {records_.at(cell)};
    } else if (may_be_name && (column.kind != Column::sequence || has_files())) {
      fail(Fault::usage, "'" + printable(cell) + "' could be a name or a peptide",
           "for a name, give its FASTA file too, as in: fold FASTA --samples SHEET; for a peptide, call the "
           "column 'peptide sequence'");
    } else {
      const Fasta fasta = parse_sequences(cell, answer);
      for (const std::string& change : fasta.changes) warn(place_of(row) + ": " + change);
      parts.assign(fasta.records.begin(), fasta.records.end());
    }
    for (const InputTarget& part : parts) add_part(part);
  }

  [[nodiscard]] bool has_files() const {
    return std::ranges::count(columns_, Column::fasta, &SheetColumn::kind) > 0;
  }

  void add_part(const InputTarget& part) {
    if (!part.target.own_key.empty()) {
      fail(Fault::usage,
           part.target.name + " cannot be used in a sheet, as its file has '" + part.target.own_key + "'",
           "give it as FASTA");
    }
    std::string& name = target_.target.name;
    name += (name.empty() || part.target.name.empty() ? "" : "+") + part.target.name;
    for (const InputChain& chain : part.chains) add_copies(target_, chain, 1);
  }

  void start_from_given(const std::string& name) {
    const bool has_sequences = std::ranges::any_of(columns_, [](const SheetColumn& column) {
      return holds_polymers(column) && column.kind < Column::dna;
    });
    const bool is_record = given_.size() > 1 && records_.contains(name);
    if (targets_.empty()) first_name_ = name;
    // If one name is that of a record, all have to be, so that a misspelt one is noticed.
    if (!has_sequences && given_.size() > 1 && is_record != records_.contains(first_name_)) {
      fail(Fault::usage,
           fmt::format("no sequence is called '{}', though another row's name is that of a record",
                       is_record ? first_name_ : name),
           "correct the name, or name each row's record in a column 'sequence'");
    }
    if (is_record && !has_sequences) {
      add_part(records_.at(name));
    } else if (is_one_file_ && !has_sequences) {
      for (const InputTarget& record : given_) add_part(record);
    } else {
      fail(Fault::usage, "the row has no sequence",
           has_sequences ? "give it one, or remove the row"
                         : "add a column 'sequence', or name one FASTA file for all rows");
    }
  }

  void give_alignment(const std::string& number, const std::string& cell) {
    std::vector<InputChain*> chains;
    InputTargets part(1);
    for (InputChain& chain : target_.chains) {
      if (!number.empty() && chain.column != number) continue;
      chains.push_back(&chain);
      part.front().chains.push_back(chain);
    }
    assign_alignments(part, {lower_case(cell) == "none" ? cell : (file_.parent_path() / cell).string()});
    for (std::size_t i = 0; i < chains.size(); ++i) *chains[i] = part.front().chains[i];
  }

  static constexpr std::size_t longest_name = 15;

  fs::path file_;
  bool is_one_file_;
  InputTargets given_;  // the records of the FASTA files
  RecordIndex records_;
  AmbiguousAs answer_;
  std::string first_name_;
  std::set<std::string> names_;  // of the rows so far, if each has a chain's id
  int rows_above_ = 0;
  std::vector<SheetColumn> columns_;
  Strings header_;
  InputTargets targets_;
  InputTarget target_;  // these two are of the row that is being read
  Edits edits_;
};

}  // namespace

InputTargets read_sample_sheet(const fs::path& file, const Strings& fasta_files, AmbiguousAs answer) {
  return SampleSheetReader(file, fasta_files, answer).read();
}

}  // namespace molrun::workloads
