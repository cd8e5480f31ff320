#include "commands/extend.hpp"

#include <fmt/format.h>

#include "execution/run_index.hpp"

namespace molrun::commands {
namespace {

constexpr const char* length_metric = "length_ns";

// Of the run, or of the longest of its points.
std::optional<double> length_of(const execution::Record& record) {
  std::optional<double> length = number_in(record.metrics, length_metric);
  for (const execution::PointRecord& point : record.points) {
    length = std::max(length, number_in(point.metrics, length_metric));
  }
  return length;
}

void require_extensible(const execution::Record& record, double wanted) {
  if (record.request.extended_length == wanted) return;  // an extension that was interrupted
  if (record.status != execution::Status::succeeded) {
    fail(Fault::usage,
         fmt::format("run {} is {}, and only a finished run can be extended", record.id,
                     to_text(record.status)),
         execution::is_live(record.status)
             ? "wait until it has succeeded"
             : "finish it with: molrun resume " + shell_quote(record.folder.string()));
  }
  const auto length = length_of(record);
  if (!length) fail(Fault::usage, "run " + record.id + " is not a simulation", "name a run of gromacs-md");
  if (wanted <= *length) {
    fail(Fault::usage, fmt::format("run {} is {} ns long already", record.id, *length),
         fmt::format("--length is the new total: to add {} ns, give {:.9g}", wanted, wanted + *length));
  }
}

}  // namespace

RunResult extend_named_run(const ResumeCommand& command, const plan::World& world) {
  require_extensible(schedulers::observe(execution::RunIndex(world.environment).find(command.run)),
                     command.options.extended_length.value());
  return resume_named_run(command, world);
}

}  // namespace molrun::commands
