// The description of one command to start, which a runtime turns into its own command line.
#pragma once

#include <string>
#include <vector>

#include "catalog/site.hpp"
#include "host/gpus.hpp"
#include "support/command.hpp"

namespace molrun::runtimes {

// Every process of a step has this variable. Its value is the name of the step's container.
inline constexpr const char* step_variable = "MOLRUN_STEP";

// How many copies (ranks) of a command srun starts, and on how many nodes.
struct RankLayout {
  int nodes = 1;
  int ranks = 1;             // on each node
  int cpus = 0;              // of each node, for its ranks to share
  std::string mpi = "none";  // srun's --mpi; empty for the cluster's default
  Strings srun{"srun"};      // the start of srun's command, with the options for the GPUs
};

inline bool is_parallel(const RankLayout& layout) { return layout.nodes * layout.ranks > 1; }

// A command, together with the image, folders, GPUs and CPUs that it is to run with.
struct Launch {
  Command command;
  std::string name;      // of the container
  std::string image;     // a reference, or a file
  std::string unpacked;  // the name of the run's unpacked copy of the image, for a runtime that makes one
  fs::path directory;    // the working folder
  std::vector<catalog::Mount> mounts;
  std::vector<host::Gpu> gpus;  // the command sees no other GPUs
  std::vector<int> cpus;        // to pin the command to, if any
  fs::path root = "/";          // where dev/ and opt/ are
  catalog::HostSetup setup;     // the modules or environment to activate if there is no image
  Strings secrets;  // variables that are passed on by name, so that no command line shows their values
  RankLayout spread;
  bool network = false;
  bool interactive = false;  // the command reads molrun's stdin
  bool terminal = false;     // the command gets a terminal
};

}  // namespace molrun::runtimes
