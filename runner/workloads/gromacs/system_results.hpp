// What gromacs-prepare and gromacs-md say of their system, before and after it is built.
#pragma once

#include "workloads/gromacs/step_sequence.hpp"

namespace molrun::workloads {

// The scripts list their changes in such files: a line each, with kind, text, place and a detail between
// tabs.
inline constexpr const char* repair_changes = "system/repair.tsv";
inline std::string ligand_stem(const preparation::Ligand& ligand) { return "system/ligands/" + ligand.name; }

inline bool has_four_sites(const std::string& water) { return is_one_of(water, {"tip4p", "tip4pew", "opc"}); }

// Reads the topology back, and fails unless it is the system with the changes that the scripts have listed.
Values read_built_system(const SimulationInputs& inputs, const fs::path& folder, const fs::path& topology);

// Chains, residues, net charge, disulfides and ligands.
Values metrics_of(const preparation::BuiltSystem& built);

// For the plan: the system, and the cost of running these mdp files on it.
void give_overview(StepSequence& steps, const std::vector<preparation::MdpFile>& stages);

// Adds the metrics of the built system and its list of changes to the results, and its warnings to the
// headline.
void report_system(StepSequence& steps);

// The selection of all but the solvent, for gmx select.
std::string solute_selection(const StepSequence& steps);

}  // namespace molrun::workloads
