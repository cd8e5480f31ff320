// The entry points of the commands. Each parses the arguments after its name, calls commands/ to do the work,
// prints the result, and returns molrun's exit code.
#pragma once

#include "plan/task.hpp"
#include "report/terminal.hpp"

namespace molrun::cli {

// A subcommand's entry in the dispatch table: its name, its entry point, and its line in `molrun --help`.
struct CommandEntry {
  std::string name;
  int (*function)(const Strings&, const plan::World&);
  std::string summary;
};

// A table of the names and summaries, for --help.
template <typename Entry>
std::string summaries_of(const std::vector<Entry>& commands) {
  Table table;
  for (const Entry& command : commands) table.rows.push_back({command.name, command.summary});
  return report::render_table(table, "  ");
}

int run_command(const Strings& args, const plan::World& world);
int plan_command(const Strings& args, const plan::World& world);
int prepare_command(const Strings& args, const plan::World& world);
int job_command(const Strings& args, const plan::World& world);
int remove_command(const Strings& args, const plan::World& world);
int status_command(const Strings& args, const plan::World& world);
int logs_command(const Strings& args, const plan::World& world);
int cancel_command(const Strings& args, const plan::World& world);
int resume_command(const Strings& args, const plan::World& world);
int extend_command(const Strings& args, const plan::World& world);
int reproduce_command(const Strings& args, const plan::World& world);
int report_command(const Strings& args, const plan::World& world);
int export_command(const Strings& args, const plan::World& world);
int join_command(const Strings& args, const plan::World& world);
int leave_command(const Strings& args, const plan::World& world);
int rehearse_command(const Strings& args, const plan::World& world);
int list_command(const Strings& args, const plan::World& world);
int show_command(const Strings& args, const plan::World& world);
int exec_command(const Strings& args, const plan::World& world);
int gpus_command(const Strings& args, const plan::World& world);
int doctor_command(const Strings& args, const plan::World& world);
int build_kernels_command(const Strings& args, const plan::World& world);
int analyze_command(const Strings& args, const plan::World& world);

}  // namespace molrun::cli
