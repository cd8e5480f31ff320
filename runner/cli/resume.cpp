// molrun resume
#include <unistd.h>

#include "catalog/course.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run_options.hpp"
#include "cli/settings.hpp"
#include "execution/run_index.hpp"
#include "schedulers/slurm/interactive.hpp"
#include "support/console.hpp"

namespace molrun {

int resume_command(const Strings& args, const World& world) {
  Usage usage{.synopsis = "molrun resume RUN",
              .description =
                  "Carry on with a run. Steps that succeeded are skipped, unless their command or inputs "
                  "have changed.",
              .options = slurm_options(),
              .examples = {"molrun resume last", "molrun resume bench --time 4h"},
              .fewest_operands = 1,
              .most_operands = 1};
  usage.options.insert(usage.options.begin(),
                       {{"force", "", "Take over a run that another machine left marked as running"},
                        until_option(),
                        plan_option(),
                        detach_option()});
  const Arguments arguments = parse_arguments(usage, args);
  const RunFolder run = RunIndex(world.environment).find(arguments.operands[0]);
  const ResumeOptions options{arguments.flag("force"), arguments.flag("detach"), read_job_options(arguments),
                              arguments.last("until")};
  const Record record = run.read();
  recall_secrets(record.request, world);
  if (const auto course = joined_course(world.environment);
      course && course->instructor != ::geteuid() && record.request.enrolment.course != course->name) {
    warn("this run began outside " + course->name + ", and so is not handed in; for that: molrun reproduce " +
         shell_quote(arguments.operands[0]));
  }
  if (arguments.flag("plan")) {
    return print_plan(task_to_resume(record, world, options), arguments, world, true);
  }
  if (const auto exit_code = move_to_node(record.request, with_command("resume", args), world)) {
    return *exit_code;
  }
  return print_outcome(resume_run(run, world, options), arguments);
}

}  // namespace molrun
