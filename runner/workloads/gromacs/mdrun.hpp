// Steps that run mdrun.
#pragma once

#include "analysis/formats/mdlog.hpp"
#include "workloads/gromacs/installation.hpp"
#include "workloads/gromacs/layout.hpp"

namespace molrun::workloads {

// A builder of steps that run gmx mdrun. It holds the program, the .tpr file and the hardware, and makes a
// step for any layout of ranks and threads.
struct Mdrun {
  std::string gmx;
  fs::path tpr;
  LayoutRequest wanted;  // for one copy
  Strings own_args;      // the user's mdrun options, except those that are in `wanted`
  int copies = 1;        // how many mdruns run at once
  int cpus = 1;          // CPUs and GPUs are per node, for all copies together
  int gpus = 0;
  std::string pinning = "off";  // the value of -pin

  // The step passes -deffnm `stem`; with several copies, each gets one of stems_of(stem).
  [[nodiscard]] plan::Step step(const std::string& name, const Layout& layout, const fs::path& stem,
                                const Strings& flags) const;

  [[nodiscard]] std::vector<fs::path> stems_of(const fs::path& stem) const;
};

// Applies the parameters ranks, threads and copies, and the arguments after --.
Mdrun mdrun_for(const GromacsInstallation& gromacs, const plan::WorkContext& context, const fs::path& tpr,
                const RunInput& input);

// Reads mdrun's log. Fails if the system blew up, or if fewer than `gpus` GPUs were used.
analysis::MdLog read_sound_log(const fs::path& folder, const fs::path& stem, int gpus);

// The report section that gives the layout, and says why tasks stay on the CPU.
report::Section launch_section(const Layout& layout, const Mdrun& mdrun);

}  // namespace molrun::workloads
