// The log of gmx mdrun: how the run ended, how fast it was, and on what.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/value.hpp"

namespace molrun::analysis {

// How a run of mdrun ended. Its exit code cannot tell these apart: that is 0 after -maxh, and after a run
// that timed nothing.
enum class MdStatus { completed, time_limit, interrupted, failed, incomplete };

using support::to_text;  // or the overload below would hide it
std::string to_text(MdStatus status);

// A row of the time accounting table in mdrun's log: a task, such as PME mesh, and its share of the time.
struct MdActivity {
  std::string name;
  double percent = 0;
};

// How mdrun divided the work among ranks and GPUs, as its log reports at the start.
struct MdLaunch {
  std::string domains = "1x1x1";
  std::int64_t pme_ranks = 0;      // that do nothing else
  std::int64_t ranks_on_node = 0;  // known only with GPUs
  bool has_pme_decomposition = false;
  bool has_gpu_pme = false;
  bool has_cpu_fft = false;  // the GPU does only the rest of PME
  bool has_gpu_bonded = false;
  bool has_gpu_update = false;
  bool has_direct_communication = false;  // between GPUs
  bool has_mpi_library = false;           // and not thread-MPI
  bool is_pinned = false;                 // by mdrun itself
};

// A parsed log of gmx mdrun: the run's ending, speed, hardware and energies. A continued run appends to its
// log: the energies and the warnings then cover all parts, and the other fields describe the last part.
struct MdLog {
  bool recognised = false;  // anything in the file was written by mdrun
  MdStatus status = MdStatus::incomplete;
  std::optional<double> ns_per_day;  // a minimisation has none
  std::optional<double> wall_seconds;
  std::optional<std::int64_t> timed_from_step;  // where the counters were reset
  std::int64_t first_step = 0;                  // as the .tpr file has it
  std::int64_t last_step = 0;                   // the last with energies in the log
  double timestep = 0;                          // ps
  std::optional<std::int64_t> atoms;
  std::optional<std::int64_t> ranks;
  std::optional<std::int64_t> threads;           // per rank
  std::optional<std::int64_t> gpus;              // on its first node
  std::map<std::string, double> first_energies;  // by GROMACS's names, such as Potential and Temperature
  std::map<std::string, double> last_energies;
  bool has_blown_up = false;  // an energy is NaN or infinite
  int constraint_warnings = 0;
  std::string version;
  std::string simd;       // what GROMACS was built for
  std::string best_simd;  // what the CPU offers, if that is better
  std::string error;
  std::vector<MdActivity> activities;
  MdLaunch launch;
  bool has_pme = false;
  std::optional<std::int64_t> nstlist;   // after mdrun has raised it
  std::optional<double> coulomb_cutoff;  // nm, after PME tuning
  std::map<std::string, std::string>
      settings;  // a few of the .tpr file's, such as tcoupl and ref-t, as logged
};

MdLog read_mdlog(const fs::path& path);

}  // namespace molrun::analysis
