#include "classes/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace molrun::classes {
namespace {

// The most GPUs that the run holds at any time, on all its nodes.
std::int64_t most_gpus_held(const plan::Request& request) {
  std::int64_t gpus = request.gpus.value_or(0);
  if (const plan::Axis* axis = find_named(request.sweep, "gpus")) {
    for (const std::string& value : axis->values) gpus = std::max(gpus, parse_integer(value).value_or(0));
  }
  return gpus * request.nodes.value_or(1);
}

}  // namespace

void require_class_limits(const plan::Request& request) {
  const plan::Enrolment& rules = request.enrolment;
  if (rules.most_gpus && request.gpus.value_or(0) * request.nodes.value_or(1) > rules.most_gpus) {
    fail(Fault::usage, rules.course + " allows each student " + count_of(*rules.most_gpus, "GPU"),
         "ask for no more with --gpus");
  }
  if (exceeds_class_time(request)) {
    fail(Fault::usage, rules.course + " allows a job " + count_of(rules.most_minutes, "minute"),
         "leave out --time");
  }
}

void require_room_in_class(const plan::Request& asked, const std::vector<execution::Record>& live_runs) {
  const plan::Enrolment& rules = asked.enrolment;
  std::int64_t gpus = most_gpus_held(asked);
  if (!rules.most_gpus || gpus == 0) return;
  Strings others;
  for (const execution::Record& other : live_runs) {
    const std::int64_t held = most_gpus_held(other.request);
    if (!execution::is_live(other.status) || other.request.enrolment.course != rules.course || held == 0) {
      continue;
    }
    gpus += held;
    others.push_back(other.id);
  }
  if (gpus <= *rules.most_gpus) return;
  fail(Fault::usage,
       fmt::format("{} allows each student {} at a time, and that would be {}", rules.course,
                   count_of(*rules.most_gpus, "GPU"), gpus),
       others.empty() ? "ask for fewer"
                      : "wait for your other run, or stop it: molrun cancel " + others.front());
}

bool exceeds_class_time(const plan::Request& request) {
  const std::int64_t limit = request.enrolment.most_minutes;
  return limit > 0 && plan::uses_queue(request) &&
         catalog::minutes_of(request.slurm).value_or(INT64_MAX) > limit;
}

Problem time_limit_problem(const plan::Request& request) {
  const plan::Enrolment& rules = request.enrolment;
  return {rules.course + " allows a run " + count_of(rules.most_minutes, "minute") + " at a time",
          "molrun resume continues it"};
}

bool runs_one_at_a_time(const plan::Request& request) { return request.enrolment.most_gpus > 0; }

}  // namespace molrun::classes
