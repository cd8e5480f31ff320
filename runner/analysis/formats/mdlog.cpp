#include "analysis/formats/mdlog.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace molrun::analysis {
namespace {

// What follows `label` on a line that starts with it.
std::optional<std::string_view> after(std::string_view line, std::string_view label) {
  if (!line.starts_with(label)) return std::nullopt;
  return trim(line.substr(label.size()));
}

std::string word_at(std::string_view text, std::size_t index) {
  const Strings all = words(text);
  return index < all.size() ? all[index] : "";
}

void read_gpu_tasks(std::string_view line, MdLaunch& launch) {
  if (line.starts_with("Mapping of GPU IDs")) {
    launch.ranks_on_node = parse_integer(word_at(line, 11)).value_or(0);
  }
  launch.has_gpu_pme |= (line.starts_with("PP:") || line.starts_with("PME:")) && contains(line, "PME:");
  launch.has_cpu_fft |= line.starts_with("PME tasks will do only spread and gather");
  launch.has_gpu_bonded |= line.starts_with("PP tasks will do") && contains(line, " bonded interactions");
  launch.has_gpu_update |= line == "PP task will update and constrain coordinates on the GPU";
  launch.has_direct_communication |= line.starts_with("GPU direct communication will be used") ||
                                     line.starts_with("This run uses the 'GPU halo exchange' feature");
}

void read_launch(std::string_view line, MdLaunch& launch) {
  read_gpu_tasks(line, launch);
  if (line.starts_with("Log file opened") || line.starts_with("Restarting from checkpoint")) {
    launch = {};
  } else if (const auto grid = after(line, "Domain decomposition grid ")) {
    launch.domains = replace_all(split(*grid, ',').front(), " ", "");
    launch.pme_ranks = parse_integer(split(*grid, ' ').back()).value_or(0);
  } else if (const auto pme_grid = after(line, "PME domain decomposition:")) {
    launch.has_pme_decomposition = *pme_grid != "1 x 1 x 1";
  } else if (line.starts_with("Using ") && word_at(line, 2) == "MPI") {
    launch.has_mpi_library = word_at(line, 3).starts_with("process");
  } else if (line.starts_with("Pinning threads with")) {
    launch.is_pinned = true;
  } else if (contains(line, "Thread affinity was not set")) {
    launch.is_pinned = false;
  }
}

// How the part of the log that is being read has ended so far.
struct Ending {
  std::optional<MdStatus> cause;  // if it stopped early
  bool minimising = false;
  bool finished = false;
};

class MdLogReader {
 public:
  void read(std::string_view raw_line) {
    const std::string_view line = trim(raw_line);
    read_setup(line);
    read_settings(line);
    read_launch(line, log_.launch);
    read_ending(line);
    read_accounting(line);
    read_speed(line);
    read_steps(line);
    read_energies(raw_line);
  }

  MdLog finish() {
    const bool has_result = log_.ns_per_day || (ending_.minimising && ending_.finished);
    log_.status = ending_.cause.value_or(has_result ? MdStatus::completed : MdStatus::incomplete);
    log_.recognised = log_.recognised || !log_.version.empty() || has_result;
    return log_;
  }

 private:
  void begin_part() {
    ending_ = {};
    in_error_ = false;
    log_.recognised = true;
    log_.ns_per_day = log_.wall_seconds = std::nullopt;
    log_.timed_from_step = std::nullopt;
    log_.error.clear();
    log_.activities.clear();
    in_averages_ = false;
  }

  // The .tpr file's, and then mdrun's changes to them.
  void read_settings(std::string_view line) {
    for (const char* key :
         {"integrator", "coulombtype", "rcoulomb", "vdw-type", "vdw-modifier", "rvdw-switch", "rvdw",
          "DispCorr", "tcoupl", "pcoupl", "tau-p", "pull", "awh", "free-energy"}) {
      if (const auto rest = after(line, key); rest && rest->starts_with('=')) {
        log_.settings[key] = word_at(*rest, 1);
      }
    }
    for (const std::string key : {"ref-t", "tau-t", "annealing"}) {  // these have a value for each group
      const auto rest = after(line, key);
      if (rest && rest->starts_with(':')) log_.settings[key] = join(words(rest->substr(1)), " ");
    }
    if (const auto row = after(line, "ref-p[    0]={")) log_.settings["ref-p"] = split(*row, ',').front();
    if (line.starts_with("Initializing") && contains(line, "LINear Constraint")) {
      log_.settings["constraints"] = "LINCS";
    }
    if (line.starts_with("coulombtype ")) log_.has_pme = word_at(line, 2).starts_with("PME");
    if (line.starts_with("nstlist ") && word_at(line, 1) == "=") {
      log_.nstlist = parse_integer(word_at(line, 2));
    }
    if (line.starts_with("Changing nstlist from")) {
      log_.nstlist = parse_integer(split(word_at(line, 5), ',')[0]);
    }
    if (line.starts_with("rcoulomb ")) log_.coulomb_cutoff = parse_number(word_at(line, 2));
    if (line.starts_with("optimal pme grid")) log_.coulomb_cutoff = parse_number(split(line, ' ').back());
  }

  void read_steps(std::string_view line) {
    if (line.starts_with("init-step ")) log_.first_step = parse_integer(word_at(line, 2)).value_or(0);
    if (line.starts_with("dt ")) log_.timestep = parse_number(word_at(line, 2)).value_or(0);
    if (follows_step_head_) log_.last_step = parse_integer(word_at(line, 0)).value_or(log_.last_step);
    follows_step_head_ = line.starts_with("Step  ") && word_at(line, 1) == "Time";
  }

  // Lines of names and lines of values take turns, in columns of 15 letters.
  void read_energies(std::string_view line) {
    constexpr std::size_t width = 15;
    in_averages_ |= contains(line, "A V E R A G E S");
    log_.constraint_warnings +=
        static_cast<int>(contains(line, "LINCS WARNING") || contains(line, "can not be settled"));
    if (trim(line) == "Energies (kJ/mol)" && !in_averages_) {
      is_first_block_ = log_.first_energies.empty();
      energy_names_.emplace();
    } else if (energy_names_ && energy_names_->empty()) {
      *energy_names_ = line;
    } else if (energy_names_) {
      const Strings values = words(line);
      const bool is_table = energy_names_->size() == width * values.size() &&
                            line.size() == energy_names_->size() && std::ranges::all_of(values, is_energy);
      for (std::size_t i = 0; is_table && i < values.size(); ++i) {
        const std::string name(trim(std::string_view(*energy_names_).substr(width * i, width)));
        const auto value = parse_number(values[i]);
        log_.has_blown_up |= !value;
        log_.last_energies[name] = value.value_or(0);
        if (is_first_block_) log_.first_energies[name] = value.value_or(0);
      }
      energy_names_ = is_table ? std::optional<std::string>("") : std::nullopt;
    }
  }

  static bool is_energy(const std::string& text) {
    return parse_number(text) || text.ends_with("nan") || text.ends_with("inf");
  }

  void read_setup(std::string_view line) {
    if (contains(line, ":-) GROMACS")) {
      log_.recognised = true;
    } else if (line.starts_with("Log file opened") || line.starts_with("Restarting from checkpoint")) {
      begin_part();
    } else if (line.starts_with("Started ") && (contains(line, " on rank ") || contains(line, " on node "))) {
      begin_part();
      ending_.minimising = !line.starts_with("Started mdrun");
    } else if (lower_case(line.substr(0, 16)) == "gromacs version:") {
      log_.version = replace_all(std::string(trim(line.substr(16))), "VERSION ", "");
    } else if (const auto simd = after(line, "SIMD instructions:")) {
      log_.simd = *simd;
    } else if (const auto best = after(line, "Highest SIMD level supported by all nodes in run:")) {
      log_.best_simd = *best;
    } else if (const auto count = after(line, "There are:"); count && count->ends_with("Atoms")) {
      log_.atoms = parse_integer(word_at(*count, 0));
    } else if (line.ends_with("selected for this run.")) {
      log_.gpus = parse_integer(split(line.substr(0, line.rfind(" GPU")), ' ').back());
    } else if (const auto used = after(line, "Using ")) {
      const auto number = parse_integer(word_at(*used, 0));
      if (number && word_at(*used, 1) == "MPI") log_.ranks = number;
      if (number && word_at(*used, 1) == "OpenMP") log_.threads = number;
    }
  }

  void read_ending(std::string_view line) {
    if (in_error_) {
      in_error_ = !line.starts_with("For more information") && !line.starts_with("-----");
      if (in_error_ && log_.error.size() < 1000) {
        log_.error.append(log_.error.empty() ? "" : " ").append(line);
      }
    } else if (is_error_heading(line)) {
      ending_.cause = MdStatus::failed;
      in_error_ = true;
    } else if (line.starts_with("Received the ") && contains(line, " signal")) {
      ending_.cause = MdStatus::interrupted;
    } else if (contains(line, "Run time exceeded")) {
      ending_.cause = MdStatus::time_limit;
    } else if (line.starts_with("Finished mdrun")) {
      ending_.finished = true;
    }
  }

  // GROMACS heads an error with its kind, alone on a line.
  static bool is_error_heading(std::string_view line) {
    constexpr std::array headings{"Fatal error:",
                                  "Error in user input:",
                                  "Inconsistency in user input:",
                                  "Assertion failed:",
                                  "File input/output error:",
                                  "System I/O error:",
                                  "Internal error (bug):",
                                  "Feature not implemented:",
                                  "Memory allocation failed:",
                                  "Simulation instability detected:",
                                  "Range checking error:",
                                  "Software inconsistency error:",
                                  "Standard library runtime error (possible bug):",
                                  "Standard library logic error (bug):"};
    return std::ranges::find(headings, line) != headings.end();
  }

  // The table's rows are a name, then numbers that end with a percentage.
  void read_accounting(std::string_view line) {
    if (contains(line, "Wall time") && contains(line, "Giga-Cycles")) {
      in_accounting_ = true;
      log_.activities.clear();
    }
    in_accounting_ = in_accounting_ && !line.starts_with("Total");
    if (!in_accounting_) return;
    Strings name = words(line);
    const auto percent = name.empty() ? std::nullopt : parse_number(name.back());
    while (!name.empty() && parse_number(name.back())) name.pop_back();
    // A starred row is the time of separate PME ranks, which overlaps the other rows.
    if (percent && !name.empty() && name.back() != "*") {
      log_.activities.push_back({join(name, " "), *percent});
    }
  }

  void read_speed(std::string_view line) {
    if (contains(line, "resetting all time and cycle counters")) {
      log_.timed_from_step = parse_integer(split(word_at(line, 1), ':')[0]);
    } else if (const auto times = after(line, "Time:"); times && in_times_) {
      log_.wall_seconds = parse_number(word_at(*times, 1));
    } else if (line.starts_with('(') && (contains(line, "(ns/day)") || contains(line, "(steps/hour)"))) {
      units_ = words(line);
    } else if (const auto figures = after(line, "Performance:")) {
      // The columns differ between releases, and a minimisation gives steps per hour.
      const auto column = static_cast<std::size_t>(std::ranges::find(units_, "(ns/day)") - units_.begin());
      const bool whole = words(*figures).size() == units_.size();
      log_.ns_per_day = whole ? parse_number(word_at(*figures, column)) : std::nullopt;
    }
    in_times_ = contains(line, "Wall t (s)");
  }

  MdLog log_;
  Ending ending_;
  Strings units_;
  std::optional<std::string> energy_names_;  // in a block of energies: those whose values come next
  bool follows_step_head_ = false;
  bool is_first_block_ = false;
  bool in_averages_ = false;
  bool in_error_ = false;
  bool in_accounting_ = false;
  bool in_times_ = false;
};

}  // namespace

std::string to_text(MdStatus status) {
  constexpr std::array names{"completed", "time_limit", "interrupted", "failed", "incomplete"};
  return names.at(static_cast<std::size_t>(status));
}

MdLog read_mdlog(const fs::path& path) {
  MdLogReader reader;
  for_each_line(path, [&](std::string_view line) { reader.read(line); });
  return reader.finish();
}

}  // namespace molrun::analysis
