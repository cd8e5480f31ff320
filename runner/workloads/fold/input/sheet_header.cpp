#include "workloads/fold/input/sheet_header.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/pattern.hpp"

namespace molrun::workloads {
namespace {

using Columns = std::vector<SheetColumn>;

// In "protein,sequence" the first column names the second, and so it does in nf-core's "sequence,fasta".
void find_labels(Columns& columns) {
  const bool has_names = std::ranges::count(columns, Column::name, &SheetColumn::kind) > 0;
  for (SheetColumn& column : columns) {
    const auto is_beside = [&](Column kind, const char* word = "") {
      return std::ranges::any_of(columns, [&](const SheetColumn& other) {
        return other.kind == kind && other.number == column.number &&
               contains(lower_case(other.header), word);
      });
    };
    if (column.kind == Column::protein_or_name || column.kind == Column::chain_or_id) {
      column.is_label = is_beside(Column::sequence) || is_beside(Column::fasta) ||
                        (is_beside(Column::protein, "seq") && !is_beside(Column::protein, "peptide"));
    } else if (column.kind == Column::sequence) {
      column.is_label = !has_names && is_beside(Column::fasta);
    } else if (lower_case(column.header) == "peptide" && !has_names && &column == columns.data() &&
               (is_beside(Column::sequence) || is_beside(Column::protein, "peptide seq"))) {
      fail(Fault::usage, "the column 'peptide' could hold names or sequences",
           "call it 'name' or 'peptide sequence'");
    }
  }
}

// "sequence" before "sequence 2" is the first, and a header that is repeated counts up.
void number_repeated_columns(Columns& columns) {
  const Columns typed = columns;
  for (std::size_t i = 0; i < typed.size(); ++i) {
    const SheetColumn& column = typed[i];
    if (!column.number.empty() || column.kind <= Column::name) continue;
    const auto is_same = [&](const SheetColumn& other) { return other.header == column.header; };
    const auto has_number = [&](const char* number) {
      return std::ranges::any_of(typed, [&](const SheetColumn& other) {
        return other.kind == column.kind && other.number == number;
      });
    };
    if (std::ranges::count_if(typed, is_same) > 1 || (has_number("2") && !has_number("1"))) {
      columns[i].number = std::to_string(1 + std::count_if(typed.data(), &column, is_same));
    }
  }
}

// "mutation 2" is for "sequence 2". Where no sequences are numbered, it is only a second mutation.
void tie_edits(Columns& columns) {
  Strings numbers;
  for (const SheetColumn& column : columns) {
    if (holds_polymers(column)) numbers.push_back(column.number);
  }
  const bool are_numbered = numbers.size() > 1 && !join(numbers, "").empty();
  for (SheetColumn& column : columns) {
    if (column.kind < Column::copies || column.number.empty() || is_one_of(column.number, numbers)) continue;
    if (are_numbered || column.kind == Column::copies) {
      fail(Fault::usage, fmt::format("it is not clear which sequence the column '{}' is for", column.header),
           "number the columns alike, as in 'sequence 2' and 'copies 2'; repeat a ligand in its cell, as in "
           "MG;MG");
    }
    column.number.clear();
  }
}

}  // namespace

SheetColumn column_named(const std::string& header) {
  static const std::vector<std::pair<Column, Pattern>> columns = [] {
    std::vector<std::pair<Column, Pattern>> all;
    for (const auto& [column, names] : std::initializer_list<std::pair<Column, std::string>>{
             {Column::name,
              "((sample|target|job|construct|protein|gene|variant|complex) )?(name|id)|sample|job|construct"},
             {Column::protein,
              "(protein|amino acid|aa|peptide) seq(uence)?|peptide|heavy( chain)?|light( chain)?"},
             {Column::sequence, "seq(uence)?s?"},
             {Column::fasta, "fasta( file)?"},
             {Column::protein_or_name, "protein"},
             {Column::chain_or_id, "chain"},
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
  if (found == columns.end()) return {printable(header)};
  static const Pattern number("([0-9]+| [a-z])$");
  return {printable(header), found->first, std::string(trim(number.find_in(text).value_or("")))};
}

std::vector<SheetColumn> read_sheet_header(const Strings& cells) {
  Columns columns;
  for (const std::string& cell : cells) columns.push_back(column_named(cell));
  find_labels(columns);
  number_repeated_columns(columns);
  tie_edits(columns);
  return columns;
}

}  // namespace molrun::workloads
