#include "schedulers/scheduler.hpp"

#include "schedulers/local.hpp"
#include "schedulers/slurm/slurm.hpp"

namespace molrun::schedulers {

const std::vector<const Scheduler*>& all_schedulers() {
  static const std::vector<const Scheduler*> all{&local(), &slurm()};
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
