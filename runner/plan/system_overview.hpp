// What a plan says of the molecules that a run builds or simulates.
#pragma once

#include "preparation/system.hpp"

namespace molrun::plan {

// One molecule of a ligand, cofactor or bound ion.
struct LigandOverview {
  std::string name;
  std::string where;          // its residue and chain
  std::optional<int> charge;  // if it is known before the run
};

// The size and content of a simulated system, how it differs from the input, and estimates of what it costs.
struct SystemOverview {
  int chains = 0;
  int residues = 0;
  std::vector<LigandOverview> ligands;
  std::vector<preparation::Change> changes;
  std::int64_t atoms = 0;  // with the solvent
  std::int64_t disk_bytes = 0;
  double seconds = 0;
};

}  // namespace molrun::plan
