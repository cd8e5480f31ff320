#include "schedulers/slurm/endings.hpp"

#include <algorithm>

#include "support/pattern.hpp"
#include "support/signals.hpp"

namespace molrun::schedulers {
namespace {

struct Ending {
  Strings states;
  std::string in_log;
  execution::Status status;
  std::string reason;
  Problem problem;
};

const std::vector<Ending>& endings() {
  static const std::vector<Ending> all{
      {{"TIMEOUT", "DEADLINE"},
       "DUE TO TIME LIMIT",
       execution::Status::failed,
       "timeout",
       {"the job ran out of time", "resume with a longer limit: molrun resume RUN --time 4h"}},
      {{"PREEMPTED"},
       "DUE TO PREEMPTION",
       execution::Status::interrupted,
       "preempted",
       {"the job had to make way for another", "molrun resume submits it again"}},
      {{"NODE_FAIL", "BOOT_FAIL"},
       "DUE TO NODE FAILURE",
       execution::Status::interrupted,
       "node_failure",
       {"the job's node failed", "molrun resume submits it again"}},
      {{"OUT_OF_MEMORY"},
       R"(Detected \d+ oom.kill)",
       execution::Status::failed,
       "out_of_memory",
       {"the job ran out of memory", "resume with more: molrun resume RUN --memory 128G"}},
      {{"DependencyNeverSatisfied"},
       "",
       execution::Status::failed,
       "dependency",
       {"a job that this one waited for has failed",
        "see to that job; then molrun resume submits this one again"}}};
  return all;
}

}  // namespace

std::string ending_in_log(const fs::path& log) {
  const std::string tail = read_tail(log, 8192);
  const auto found = std::ranges::find_if(endings(), [&](const Ending& ending) {
    return !ending.in_log.empty() &&
           Pattern("(?m)^[^|\n]*error: .*" + ending.in_log, Pattern::Use::match).matches(tail);
  });
  return found != endings().end() ? found->states.front() : "";
}

void explain_ending_of_job(execution::Record& record, int signal) {
  if (signal == time_warning && record.reason == "signal") apply_ending(record, "TIMEOUT");
  apply_ending(record, ending_in_log("/proc/self/fd/2"));
}

bool apply_ending(execution::Record& record, const std::string& state, const std::string& slurms_reason) {
  const bool is_orphan = state == "CANCELLED" && slurms_reason == "DependencyNeverSatisfied";
  const auto found = std::ranges::find_if(endings(), [&](const Ending& ending) {
    return is_one_of(is_orphan ? slurms_reason : state, ending.states);
  });
  if (found == endings().end()) return false;
  record.status = found->status;
  record.reason = found->reason;
  record.error = found->problem;
  record.error->hint = replace_all(record.error->hint, "RUN", shell_quote(record.folder.string()));
  return true;
}

}  // namespace molrun::schedulers
