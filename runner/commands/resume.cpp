#include "commands/resume.hpp"

#include "classes/enrolment.hpp"
#include "execution/run_index.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun {

RunResult resume_named_run(const ResumeCommand& command, const World& world) {
  const RunFolder run = RunIndex(world.environment).find(command.run);
  const Record record = run.read();
  const auto course = joined_course(world.environment);
  recall_secrets(record.request, course, world);
  warn_if_begun_outside_class(course, record.request, command.run);
  if (command.only_plan) return preview_task(task_to_resume(record, world, command.options), world, true);
  if (const auto exit_code =
          scheduler_named(record.request.scheduler)
              .run_on_node(record.request, with_command("resume", command.command_line), world, false)) {
    return RanOnNode{*exit_code};
  }
  return resume_run(run, world, command.options);
}

}  // namespace molrun
