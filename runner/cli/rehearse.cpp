// molrun rehearse
#include "commands/rehearse.hpp"

#include <fmt/core.h>

#include "cli/analyze/analyses.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"
#include "support/time.hpp"

namespace molrun::cli {
namespace {

std::string describe_rehearsal(const commands::Rehearsal& rehearsal) {
  const std::string machine =
      count_of(rehearsal.cpus, "CPU") + (rehearsal.gpus > 0 ? " and " + count_of(rehearsal.gpus, "GPU") : "");
  const Table table{
      .rows = {{"One student alone:", fmt::format("{}, in {}", format_duration(rehearsal.student_seconds),
                                                  count_of(rehearsal.runs, "run"))},
               {"The first is done after:", format_duration(rehearsal.time.first)},
               {"Limits of each:", rehearsal.limits.empty() ? "none" : rehearsal.limits},
               {"Disk:", fmt::format("{} each, {} in all", format_bytes(rehearsal.student_bytes),
                                     format_bytes(rehearsal.students * rehearsal.student_bytes))},
               {"Preparing took:",
                format_duration(rehearsal.preparation_seconds) + ", which the students are spared"},
               {"Folder:", rehearsal.folder}}};
  return fmt::format(
      "\n{} who start together will take about {} on {}\nThat leaves out their time to read and type.\n\n{}",
      count_of(rehearsal.students, "student"), format_duration(rehearsal.time.last), machine,
      report::render_table(table));
}

}  // namespace

int rehearse_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun rehearse LAB [OPTIONS] | molrun rehearse [OPTIONS] -- COMMAND...",
       .description =
           "For an instructor: do a lab once, within the students' limits. That fetches its images and\n"
           "fills the class's caches, and tells how long the whole class will take. LAB is a Markdown page\n"
           "whose commands start with \"$ \", a notebook, a shell script, or the name of one of molrun's "
           "labs.",
       .options = {{"students", "N", "How many students; by default those on the class's list, or 30"},
                   {"cpus", "N", "The CPUs that the whole class will have; by default this machine's"},
                   {"gpus", "N", "The GPUs that the whole class will have; by default this machine's"}},
       .examples = {"molrun rehearse scaling", "molrun rehearse week3.ipynb --students 45",
                    "molrun rehearse -- molrun run gromacs-md 1vii.pdb --length 0.1"},
       .most_operands = 1,
       .unknown_option_hint = "to rehearse one command, put -- before it",
       .passes_on = true},
      args);
  if (arguments.operands.empty() == arguments.passed_on.empty()) {
    fail(Fault::usage, "rehearse takes either a lab, or a command after --",
         "for example: molrun rehearse scaling");
  }
  const auto count = [&](const char* name, std::int64_t most) -> std::optional<int> {
    return read_count(arguments, name, most);
  };
  const commands::Rehearsal rehearsal =
      commands::rehearse({arguments.operand(0, ""), arguments.passed_on, count("students", 2000),
                          count("cpus", 1'000'000), count("gpus", 100'000)},
                         world);
  print(arguments.flag("json") ? rehearsal_json(rehearsal) : describe_rehearsal(rehearsal));
  return 0;
}

}  // namespace molrun::cli
