#include "schedulers/scheduler.hpp"

// The list of schedulers. Each NAME stands for the function NAME_scheduler() in its own file.
#define MOLRUN_SCHEDULERS(SCHEDULER) \
  SCHEDULER(local)                   \
  SCHEDULER(slurm)

namespace molrun::schedulers {

#define MOLRUN_DECLARE_SCHEDULER(name) const Scheduler& name##_scheduler();
MOLRUN_SCHEDULERS(MOLRUN_DECLARE_SCHEDULER)

const std::vector<const Scheduler*>& all_schedulers() {
#define MOLRUN_LIST_SCHEDULER(name) &name##_scheduler(),
  static const std::vector<const Scheduler*> all{MOLRUN_SCHEDULERS(MOLRUN_LIST_SCHEDULER)};
  return all;
}

const Scheduler& scheduler_named(const std::string& name) {
  Strings names;
  for (const Scheduler* scheduler : all_schedulers()) {
    if (names.emplace_back(scheduler->name()) == name) return *scheduler;
  }
  fail(Fault::usage, "unknown scheduler '" + name + "'", suggest(name, names));
}

}  // namespace molrun::schedulers
