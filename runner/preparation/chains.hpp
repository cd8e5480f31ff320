// From a polymer as the file has it to chains that a force field can describe.
#pragma once

#include "preparation/molecules.hpp"

namespace molrun::preparation {

inline constexpr std::size_t longest_short_gap = 8;  // residues
inline constexpr std::size_t longest_filled_gap = 40;

// Replaces modified residues, fills or caps gaps, and adds the atoms that have to be built, marked as
// missing.
std::vector<SystemChain> build_chains(const Polymer& polymer, const StructureFile& file,
                                      const PreparationOptions& options, Changes& changes);

// Gives each chain the file's id if that is one character and no other polymer has it. The chains of one
// polymer share a letter.
std::vector<SystemChain> assign_letters(std::vector<std::vector<SystemChain>> polymers, Changes& changes);

}  // namespace molrun::preparation
