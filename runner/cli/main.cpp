// Picks the command, and turns whatever goes wrong into a message and an exit code.
#include <algorithm>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "execution/supervisor.hpp"
#include "report/terminal.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"
#include "workloads/workloads.hpp"

namespace molrun {
namespace {

struct Entry {
  std::string name;
  int (*function)(const Strings&, const World&);
  std::string summary;
};

std::vector<Entry> commands() {
  return {{"run", run_command, "Run a recipe, wait, and print the result"},
          {"plan", plan_command, "Show what run would do, why, and what is missing"},
          {"status", status_command, "Show how a run stands"},
          {"logs", logs_command, "Print or follow what a run's steps wrote"},
          {"cancel", cancel_command, "Stop a run, giving it time to checkpoint"},
          {"resume", resume_command, "Carry on with a run, skipping what is done"},
          {"report", report_command, "Report on a run, or on several side by side"},
          {"list", list_command, "List recipes, images, sites or runs"},
          {"show", show_command, "Describe a recipe, an image or a site"},
          {"exec", exec_command, "Run any command, or a shell, in an image"},
          {"analyze", analyze_command, "Read the output of a simulation"}};
}

std::string overview() {
  Table table;
  for (const Entry& command : commands()) table.rows.push_back({command.name, command.summary});
  return "molrun runs molecular workloads in containers, with one command.\n\n"
         "Usage: molrun COMMAND [ARGUMENTS]\n\nCommands:\n" +
         render_table(table, "  ") +
         "\nExamples:\n"
         "  molrun run gromacs-bench\n"
         "  molrun run gromacs-bench --help\n"
         "  molrun status last\n";
}

int dispatch(Strings args) {
  if (args.empty()) fail(Fault::usage, "no command given", "see them with: molrun --help");
  if (args.size() > 1 && is_one_of(args[0], {"help", "--json"})) {
    args.insert(args.begin() + 2, args[0] == "help" ? "--help" : "--json");
    args.erase(args.begin());
  }
  const std::string name = args.front();
  args.erase(args.begin());
  if (is_one_of(name, {"help", "--help", "-h"})) throw HelpRequest(overview());
  if (name == "--version") throw HelpRequest("molrun " MOLRUN_VERSION "\n");
  if (name == supervise_command) {
    supervise(Attempt(fs::current_path()));
    return 0;
  }

  const std::vector<Entry> known = commands();
  const Entry* command = find_named(known, name);
  if (command == nullptr)
    fail(Fault::usage, "unknown command '" + name + "'", suggest(name, names_of(known)));
  for (const std::string& arg : args) {
    if (!is_utf8(arg))
      fail(Fault::usage, "'" + arg + "' is not UTF-8, so no record could hold it", "rename or retype it");
  }
  const Environment environment = own_environment();
  return command->function(args, {environment, default_catalog(environment), built_in_workloads()});
}

int report_failure(const Strings& args, Fault fault, const Problem& problem) {
  complain(problem);
  if (is_one_of("--json", {args.begin(), std::ranges::find(args, "--")})) {
    std::fputs(error_json(problem).c_str(), stdout);
  }
  return static_cast<int>(fault);
}

int guarded(const Strings& args) {
  try {
    try {
      return dispatch(args);
    } catch (const HelpRequest& help) {
      print(help.text);
      return 0;
    }
  } catch (const Stopped& stopped) {
    return 128 + stopped.signal;
  } catch (const Error& error) {
    return report_failure(args, error.fault(), error.problem());
  } catch (const fs::filesystem_error& error) {
    return report_failure(args, Fault::machine, {error.what(), "check the path and its permissions"});
  } catch (const std::exception& error) {
    return report_failure(args, Fault::work, {error.what(), "this is a fault in molrun; please report it"});
  }
}

}  // namespace
}  // namespace molrun

int main(int argc, char** argv) { return molrun::guarded({argv + 1, argv + argc}); }
