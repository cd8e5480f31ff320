// Reading a .tpr file's properties. The GROMACS that will run the file does the reading, since another
// release may not be able to.
#pragma once

#include <array>

#include "plan/step.hpp"
#include "workloads/gromacs/build.hpp"

namespace molrun::workloads {

// The properties of a GROMACS .tpr file (system size, box, time step and algorithms) that decide how mdrun is
// launched and what can be analysed.
struct RunInput {
  int atoms = 0;
  std::array<double, 3> box{};          // nm
  std::array<double, 3> skew{1, 1, 1};  // how much narrower a slanted box is along each axis
  double list_radius = 1.1;             // of the neighbour list, in nm
  std::int64_t steps = 0;
  double timestep = 0;  // ps
  bool is_dynamics = true;
  bool has_pme = true;
  bool has_fixed_list = false;  // -nstlist cannot be changed
  bool has_protein = true;
  bool writes_xtc = true;
  std::string saved_groups;  // in the xtc file; empty for all atoms
  Obstacles obstacles;
};

// A guess for planning before the file has been read: a cube with the density of water and ordinary settings.
RunInput likely_run_input(int atoms);

// The step in which GROMACS reads the file.
plan::Step reading_step(const std::string& name, const std::string& gmx, const fs::path& tpr);

// Converts the result of reading_step.
RunInput run_input_of(const Values& result);

}  // namespace molrun::workloads
