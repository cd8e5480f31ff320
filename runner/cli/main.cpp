// Picks the command, and turns whatever goes wrong into a message and an exit code.
#include <algorithm>

#include "classes/membership.hpp"
#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "execution/supervisor.hpp"
#include "runs/publishing.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"
#include "workloads/workloads.hpp"

namespace molrun::cli {
namespace {

std::vector<CommandEntry> commands() {
  return {
      {"run", run_command, "Run a recipe, wait, and print the result"},
      {"plan", plan_command, "Show what run would do, why, and what is missing"},
      {"prepare", prepare_command, "Get a recipe's image, datasets and alignments now, for you or a class"},
      {"status", status_command, "Show a run's state, its progress and the time left"},
      {"logs", logs_command, "Print or follow what a run's steps wrote"},
      {"cancel", cancel_command, "Stop a run, giving it time to checkpoint"},
      {"resume", resume_command, "Continue a run, skipping what is done"},
      {"extend", extend_command, "Lengthen a finished simulation, from its checkpoint"},
      {"reproduce", reproduce_command, "Repeat an earlier run, and compare the results"},
      {"report", report_command, "Report on a run, or on several side by side"},
      {"export", export_command, "Pack a run for a colleague or a journal, with its methods"},
      {"list", list_command, "List recipes, images, datasets, sites or runs"},
      {"show", show_command, "Describe a recipe, an image, a dataset or a site"},
      {"remove", remove_command, "Remove your copy of an image or a dataset"},
      {"exec", exec_command, "Run any command, or a shell, in an image"},
      {"gpus", gpus_command, "Show the GPUs, and who is using them"},
      {"doctor", doctor_command, "Check that runs can work on this machine"},
      {"analyze", analyze_command, "Analyze a trajectory, a prediction, an alignment or a log"},
      {"join", join_command, "Join a class, for all your later shells and notebooks"},
      {"leave", leave_command, "Leave that class"},
      {"rehearse", rehearse_command, "Try a lab before the class, and see how long the students will take"},
      {"build-kernels", build_kernels_command,
       "Compile the GPU code of molrun analyze with this machine's ROCm"},
      {"job", job_command, "Run one Slurm job of a run; molrun's batch scripts call this"}};
}

std::string overview() {
  return "molrun predicts structures, simulates them with GROMACS and checks GPUs, each with one command.\n\n"
         "Usage: molrun COMMAND [ARGUMENTS]\n\nCommands:\n" +
         summaries_of(commands()) +
         "\nExamples:\n"
         "  molrun run gromacs-bench\n"
         "  molrun run gromacs-bench --help\n"
         "  molrun status last\n";
}

// For where the arguments have not been, or cannot be, parsed.
bool wants_json(const Strings& args) {
  const Strings own(args.begin(), std::ranges::find(args, "--"));
  return is_one_of("--json", own) || is_one_of("--json=true", own);
}

// Before the command's name, --verbose is molrun's own even if the recipe has a parameter of that name.
void take_leading_verbose(Strings& args) {
  const auto name = std::ranges::find_if(args, [](const std::string& arg) { return !arg.starts_with('-'); });
  const auto removed = std::remove(args.begin(), name, "--verbose");
  if (removed != name) show_details();
  args.erase(removed, name);
}

int dispatch(Strings args) {
  take_leading_verbose(args);
  if (args.empty()) fail(Fault::usage, "no command given", "see them with: molrun --help");
  if (args.size() > 1 && is_one_of(args[0], {"help", "--json"})) {
    args.insert(args.begin() + 2, args[0] == "help" ? "--help" : "--json");
    args.erase(args.begin());
  }
  const std::string name = args.front();
  args.erase(args.begin());
  if (is_one_of(name, {"help", "--help", "-h"})) throw HelpRequest(overview());
  if (name == "--version") {
    throw HelpRequest(wants_json(args) ? version_json() : "molrun " MOLRUN_VERSION "\n");
  }
  if (name == execution::supervise_command) {
    if (const auto orphaned = execution::supervise()) runs::publish(*orphaned);
    return 0;
  }

  const std::vector<CommandEntry> known = commands();
  const CommandEntry* command = find_named(known, name);
  if (command == nullptr) {
    fail(Fault::usage, "unknown command '" + name + "'", suggest(name, names_of(known)));
  }
  for (const std::string& arg : args) {
    if (!is_utf8(arg)) {
      fail(Fault::usage, "'" + arg + "' is not UTF-8, so it cannot be saved in the run's record",
           "rename or retype it");
    }
  }
  const Environment environment = classes::with_joined_class(own_environment());
  try {
    return command->function(
        args, {environment, catalog::default_catalog(environment), workloads::built_in_workloads()});
  } catch (const Error& error) {
    if (is_one_of(name, {"run", "resume", "extend", "reproduce"})) {
      Problem problem = error.problem();
      if (name != "run") problem.message = "molrun " + name + ": " + problem.message;
      classes::tell_instructor(problem, environment);
    }
    throw;
  }
}

int report_failure(const Strings& args, const Error& error) {
  complain(error.problem());
  if (wants_json(args)) std::fputs(error_json(error.problem()).c_str(), stdout);
  return static_cast<int>(error.fault());
}

int guarded(const Strings& args) {
  try {
    try {
      return dispatch(args);
    } catch (const HelpRequest& help) {
      print(printable(help.text));
      return 0;
    }
  } catch (const Stopped& stopped) {
    return 128 + stopped.signal;
  } catch (const std::exception&) {
    return report_failure(args, current_error());
  }
}

}  // namespace
}  // namespace molrun::cli

int main(int argc, char** argv) { return molrun::cli::guarded({argv + 1, argv + argc}); }
