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

namespace molrun::workloads {
namespace {

constexpr int most_rows_above_header = 20;

enum class Column {
  other,
  name,
  sequence,
  protein,
  dna,
  rna,
  smiles,
  ccd,
  ligand,
  copies,
  range,
  mutate,
  msa
};

// "Protein sequence", "sequence_2" and "Ligand A" are understood.
Column column_named(const std::string& header) {
  static const std::vector<std::pair<Column, Pattern>> columns = [] {
    std::vector<std::pair<Column, Pattern>> all;
    for (const auto& [column, names] : std::initializer_list<std::pair<Column, std::string>>{
             {Column::name,
              "((sample|target|job|construct|protein|gene|variant|complex) )?(name|id)|sample|job|construct"},
             {Column::protein,
              "(protein|amino acid|aa|peptide) seq(uence)?|peptide|heavy( chain)?|light( chain)?"},
             {Column::sequence, "seq(uence)?s?|protein|chain|fasta( file)?"},
             {Column::dna, "dna( seq(uence)?)?"},
             {Column::rna, "rna( seq(uence)?)?"},
             {Column::smiles, "((ligand|canonical|isomeric) )?smiles"},
             {Column::ccd, "(ligand )?ccd( codes?)?|ions?"},
             {Column::ligand, "ligands?|cofactors?"},
             {Column::copies, "(number of )?copies|copy number"},
             {Column::range, "(residue )?range"},
             {Column::mutate, "mutate|mutations?|mutants?"},
             {Column::msa, "msa|alignment"}}) {
      all.emplace_back(column, Pattern("^(" + names + ")( ?[0-9]+| [a-z])?$", Pattern::Use::match));
    }
    return all;
  }();
  const std::string text = join(words(replace_all(replace_all(lower_case(header), "_", " "), "-", " ")), " ");
  const auto found =
      std::ranges::find_if(columns, [&](const auto& entry) { return entry.second.matches(text); });
  return found == columns.end() ? Column::other : found->first;
}

// What people and programs write for an empty cell. NA is also sodium's code.
bool is_blank(const std::string& cell, Column column) {
  const std::string text = lower_case(cell);
  return is_one_of(text, {"", "-", "n/a", "nan"}) || (text == "none" && column != Column::msa) ||
         (column == Column::mutate && is_one_of(text, {"wt", "wild type", "wild-type", "wildtype", "na"}));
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
                   at_place([&] { return place_of(row); },
                            [&] { columns_.empty() ? try_as_header(row) : add_row(row); });
                 });
    if (columns_.empty()) at_place(file_.string(), [] { reject_header(); });
    if (targets_.empty())
      fail(Fault::usage, file_.string() + ": no row is below its header", "add one for each target");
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

  void try_as_header(const SpreadsheetRow& row) {
    std::vector<Column> columns;
    Strings others;
    for (const std::string& cell : row.cells) {
      if (columns.emplace_back(column_named(cell)) == Column::other && !cell.empty())
        others.push_back(printable(cell));
    }
    if (std::ranges::all_of(columns, [](Column column) { return column <= Column::name; })) {
      if (++rows_above_ > most_rows_above_header) reject_header();
      return;
    }
    columns_ = columns;
    header_ = row.cells;
    if (!others.empty()) warn(place_of(row) + ": these columns are not used: " + join(others, ", "));
  }

  void add_row(const SpreadsheetRow& row) {
    if (row.cells == header_) return;  // of a sheet that was pasted below another
    if (targets_.size() == most_pairs) {
      fail(Fault::usage, fmt::format("the sheet has over {} rows", most_pairs), "split it into several");
    }
    target_ = {};
    edits_.clear();
    std::string name;
    Strings alignments;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string& cell = row.cells[i];
      if (i >= columns_.size() && !cell.empty()) {
        fail(Fault::usage, "the row has more cells than the header",
             "put a cell that has the separator in it in double quotes");
      }
      if (i >= columns_.size() || is_blank(cell, columns_[i])) continue;
      if (columns_[i] == Column::name && name.empty()) name = printable(cell);
      if (columns_[i] == Column::msa) alignments.push_back(cell);
      take_cell(columns_[i], cell, row);
    }
    if (target_.chains.empty()) start_from_given(name);
    if (!name.empty()) target_.target.name = name;
    if (target_.target.name.empty()) target_.target.name = fmt::format("line {}", row.line);
    give_alignments(alignments);
    apply_edits(target_, edits_, file_.parent_path());
    if (!name.empty()) keep_name_if_it_tells_all(name);
    targets_.push_back(std::move(target_));
  }

  void take_cell(Column column, const std::string& cell, const SpreadsheetRow& row) {
    const auto add_edit = [&](const char* name, const std::string& text) { edits_[name] += text + ","; };
    switch (column) {
      case Column::sequence:
      case Column::protein:
        return add_sequences(cell, column == Column::protein ? AmbiguousAs::protein : answer_, row);
      case Column::dna:
      case Column::rna:
        for (const std::string& strand : split(cell, ':')) {
          add_copies(
              target_,
              {polymer_of(column == Column::dna ? plan::EntityKind::dna : plan::EntityKind::rna, strand)}, 1);
        }
        return;
      case Column::smiles:
        return add_edit("ligand", "smiles:" + cell);
      case Column::ccd:
        for (const std::string& code : words(replace_all(replace_all(cell, ",", " "), ";", " ")))
          add_edit("ligand", "ccd:" + code);
        return;
      case Column::ligand:
        return add_edit("ligand", cell);
      case Column::copies:
        return add_edit("copies", cell);
      case Column::range:
        return add_edit("range", cell);
      case Column::mutate:
        return add_edit("mutate", cell);
      default:
        return;
    }
  }

  // A cell has sequences, the name of a record, or the path of a FASTA file.
  void add_sequences(const std::string& cell, AmbiguousAs answer, const SpreadsheetRow& row) {
    InputTargets parts;
    // A misspelt name must not become a peptide, as ACTIN would.
    const bool may_be_name = !given_.empty() && answer != AmbiguousAs::protein && cell.size() <= longest_name;
    if (is_named_like_input(cell)) {
      parts = read_sequence_files({file_.parent_path() / cell}, {.answer = answer, .is_complex = true});
    } else if (may_be_name || records_.contains(cell)) {
      parts = {records_.at(cell)};
    } else {
      const Fasta fasta = parse_sequences(cell, answer);
      for (const std::string& change : fasta.changes) warn(place_of(row) + ": " + change);
      parts.assign(fasta.records.begin(), fasta.records.end());
    }
    for (const InputTarget& part : parts) add_part(part);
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
    const bool has_sequences = std::ranges::any_of(
        columns_, [](Column column) { return column == Column::sequence || column == Column::protein; });
    // The first row tells whether the names are those of records, so that a misspelt one is noticed.
    if (targets_.empty()) names_records_ = given_.size() > 1 && records_.contains(name);
    if (names_records_ && !has_sequences) {
      add_part(records_.at(name));
    } else if (is_one_file_ && !has_sequences) {
      for (const InputTarget& record : given_) add_part(record);
    } else {
      fail(Fault::usage, "the row has no sequence",
           has_sequences ? "give it one, or remove the row"
                         : "add a column 'sequence', or name one FASTA file for all rows");
    }
  }

  void give_alignments(const Strings& cells) {
    if (cells.empty()) return;
    Strings paths;
    for (const std::string& cell : cells)
      paths.push_back(lower_case(cell) == "none" ? cell : (file_.parent_path() / cell).string());
    InputTargets targets{target_};
    assign_alignments(targets, paths);
    target_ = targets.front();
  }

  // "K48R" need not become "K48R_K48R".
  void keep_name_if_it_tells_all(const std::string& name) {
    const Strings changes = split(target_.target.name.substr(name.size()), '_');
    if (std::ranges::all_of(changes,
                            [&](const std::string& change) { return contains(upper_case(name), change); })) {
      target_.target.name = name;
    }
  }

  static constexpr std::size_t longest_name = 15;

  fs::path file_;
  bool is_one_file_;
  InputTargets given_;  // the records of the FASTA files
  RecordIndex records_;
  AmbiguousAs answer_;
  bool names_records_ = false;
  int rows_above_ = 0;
  std::vector<Column> columns_;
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
