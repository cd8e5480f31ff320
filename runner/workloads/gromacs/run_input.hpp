// What a layout depends on in a tpr file. The GROMACS that is to run it reads it, since no other is sure to.
#pragma once

#include <array>

#include "plan/step.hpp"
#include "workloads/gromacs/build.hpp"

namespace molrun {

struct RunInput {
  int atoms = 0;
  std::array<double, 3> box{};  // nm
  double list_radius = 1.1;
  std::int64_t steps = 0;
  double timestep = 0;  // ps
  bool is_dynamics = true;
  bool has_pme = true;
  bool has_fixed_list = false;  // -nstlist is ruled out
  bool has_protein = true;
  bool writes_xtc = true;
  std::string saved_groups;  // in the xtc file; empty for all atoms
  Obstacles obstacles;
};

// Until it has been read: a cube as dense as water, with nothing unusual in it.
RunInput likely_run_input(int atoms);

Step reading_step(const std::string& name, const std::string& gmx, const fs::path& tpr);

// From that step's result.
RunInput run_input_of(const Values& result);

}  // namespace molrun
