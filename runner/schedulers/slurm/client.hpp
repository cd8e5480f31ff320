// Slurm's commands. The controller may be away for a while, as when it fails over.
#pragma once

#include <optional>
#include <vector>

#include "execution/run_folder.hpp"

namespace molrun::schedulers {

// The state of one Slurm job or array task, as squeue or sacct reports it.
struct QueueEntry {
  std::string name;
  std::string id;  // for a task, the array's
  std::optional<int> index;
  std::string state;
  std::string reason;
  std::int64_t ended = 0;  // seconds since 1970, if known
};

// Whether a job in this state is waiting or running.
bool is_active(const std::string& state);

// A snapshot of Slurm's queue, for looking up the states of one run's jobs.
class Queue {
 public:
  // Nothing if the controller does not answer.
  static std::optional<Queue> ask(const std::vector<execution::Job>& jobs, const execution::RunFolder& run);

  Queue(const std::string& squeue_output, std::vector<execution::Job> jobs);

  [[nodiscard]] const std::vector<QueueEntry>& entries() const { return entries_; }

  // The controller forgets a job minutes after its end. Then the accounts are asked, if the site keeps any.
  std::optional<QueueEntry> find(const execution::Job& job);

 private:
  std::vector<execution::Job> jobs_;
  std::vector<QueueEntry> entries_;
  std::optional<std::vector<QueueEntry>> accounts_;
};

// The user's waiting and running jobs that molrun has submitted for a run in this folder; only their ids.
std::vector<execution::Job> jobs_working_in(const fs::path& folder);

// Returns the job's id. It waits for a controller that is away, and never submits a job twice.
std::string sbatch(const execution::Job& job, const fs::path& script, const Strings& options,
                   const execution::RunFolder& run);

// Fails if Slurm says that it would never take the script.
void test_submission(const std::string& script);

// "123" or "123_7".
std::string full_id(const QueueEntry& entry);

}  // namespace molrun::schedulers
