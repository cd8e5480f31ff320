// What kind of molecule a sequence is, and whether its letters are those of that kind.
#pragma once

#include <optional>

#include "plan/target.hpp"
#include "support/error.hpp"

namespace molrun::workloads {

// The user's answer for sequences that could be a protein or a nucleic acid.
enum class AmbiguousAs { question, protein, nucleic_acid };

// A sequence in capitals, and what had to be left out of it.
struct CleanSequence {
  std::string letters;
  int gaps = 0;
  bool had_stop = false;  // a closing *
};

// Spaces and numbers are left out without a word.
CleanSequence clean_sequence(std::string_view text);

// Fails on what clean_sequence would silently turn into another molecule: a number that is no position, as in
// G6P, or the mark of a modified residue, as in pS.
void reject_annotations(std::string_view text, plan::EntityKind kind);

// Whether a few small letters stand among capitals, as they may for D-amino acids or phosphorylated residues.
bool has_stray_small_letters(std::string_view text);

// The kind of a sequence whose file does not say. `name` is its record's. Fails if only the user can tell.
plan::EntityKind guess_kind(std::string_view text, const std::string& letters, const std::string& name,
                            AmbiguousAs answer);

// The index of the first letter that is no residue of that kind.
std::optional<std::size_t> find_invalid_letter(const std::string& letters, plan::EntityKind kind);

// `chain` names the sequence, as in "chain B".
Problem invalid_letter(const std::string& letters, std::size_t index, plan::EntityKind kind,
                       const std::string& chain);

// For a sequence whose kind its file gives.
plan::Entity polymer_of(plan::EntityKind kind, std::string_view text);

}  // namespace molrun::workloads
