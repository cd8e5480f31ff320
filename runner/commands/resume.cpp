#include "commands/resume.hpp"

#include "classes/enrolment.hpp"
#include "execution/run_index.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun::commands {

RunResult resume_named_run(const ResumeCommand& command, const plan::World& world) {
  const execution::RunFolder run = execution::RunIndex(world.environment).find(command.run);
  const execution::Record record = run.read();
  const auto course = classes::joined_course(world.environment);
  recall_secrets(record.request, course, world);
  classes::warn_if_begun_outside_class(course, record.request, command.run);
  if (command.only_plan) {
    return preview_task(schedulers::task_to_resume(record, world, command.options), world, true);
  }
  const char* name = command.options.extended_length ? "extend" : "resume";
  if (const auto exit_code =
          schedulers::scheduler_named(record.request.scheduler)
              .run_on_node(record.request, with_command(name, command.command_line), world, false)) {
    return RanOnNode{*exit_code};
  }
  return schedulers::resume_run(run, world, command.options);
}

}  // namespace molrun::commands
