#include "schedulers/scheduler.hpp"

namespace molrun::schedulers {

// Each has a function NAME_scheduler() in its own file.
#define SCHEDULERS \
  SCHEDULER(local) \
  SCHEDULER(slurm)

#define SCHEDULER(name) const Scheduler& name##_scheduler();
SCHEDULERS
#undef SCHEDULER

const std::vector<const Scheduler*>& all_schedulers() {
#define SCHEDULER(name) &name##_scheduler(),
  static const std::vector<const Scheduler*> all{SCHEDULERS};
#undef SCHEDULER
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
