// The stages of a simulation for which the user gives mdp files.
#pragma once

#include "plan/task.hpp"
#include "preparation/mdp_file.hpp"

namespace molrun::workloads {

// A user's mdp file, checked and adjusted, with the name of the step that runs it.
struct OwnStage {
  std::string
      name;  // em, em2 and so on for a minimisation, eq1, eq2 for an equilibration, and md for the last
  std::string file_name;
  preparation::MdpFile mdp;
  bool is_unchanged = false;  // grompp can read the file itself
  int expected_warnings = 0;  // of grompp's
};

// These add their warnings, and the temperature at which to equilibrate, to `found`.
std::vector<OwnStage> read_own_stages(const std::vector<fs::path>& files, const plan::Task& task,
                                      plan::InspectedWorkload& found);
OwnStage read_own_production(const fs::path& file, const plan::Task& task, plan::InspectedWorkload& found);

}  // namespace molrun::workloads
