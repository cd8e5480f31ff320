// Steps that run mdrun.
#pragma once

#include "analysis/formats/mdlog.hpp"
#include "workloads/gromacs/installation.hpp"
#include "workloads/gromacs/layout.hpp"

namespace molrun {

struct Mdrun {
  std::string gmx;
  fs::path tpr;
  LayoutRequest wanted;   // for one copy
  Strings own_args;  // the user's, but for those that have gone into the layout request
  int copies = 1;    // that run at once
  int cpus = 1;      // these two for all of them, on each node
  int gpus = 0;
  bool has_whole_machine = false;

  // It writes NAME.log and the like, where NAME is `stem`, or one of stems_of it.
  [[nodiscard]] Step step(const std::string& name, const Layout& layout, const fs::path& stem,
                          const Strings& flags) const;

  [[nodiscard]] std::vector<fs::path> stems_of(const fs::path& stem) const;
};

// With the parameters ranks, threads and copies, and the arguments after --.
Mdrun mdrun_for(const GromacsInstallation& gromacs, const WorkContext& context, const fs::path& tpr,
                const RunInput& input);

// Fails if the system blew up, or if the log shows fewer GPUs at work.
MdLog read_sound_log(const fs::path& folder, const fs::path& stem, int gpus);

// The layout, and why tasks stay on the CPU.
Section launch_section(const Layout& layout, const Mdrun& mdrun);

}  // namespace molrun
