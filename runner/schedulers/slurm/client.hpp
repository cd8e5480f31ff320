// Slurm's commands. The controller may be away for a while, as when it fails over.
#pragma once

#include <optional>
#include <set>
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
  std::int64_t ended = 0;              // seconds since 1970, if known
  bool is_cancelled_by_slurm = false;  // and not by a person; only the accounts tell
};

// Slurm's reason for a job that it has cancelled since one that the job waited for has failed.
inline const std::string failed_dependency = "DependencyNeverSatisfied";

// Whether a job in this state is waiting or running.
bool is_active(const std::string& state);

// A snapshot of Slurm's queue, for looking up the states of one run's jobs.
class Queue {
 public:
  // Nothing if the controller does not answer.
  static std::optional<Queue> ask(const std::vector<execution::Job>& jobs, const execution::RunFolder& run);
  static std::optional<Queue> ask(const std::vector<execution::Job>& jobs, unsigned owner);

  Queue(const std::string& squeue_output, std::vector<execution::Job> jobs);

  [[nodiscard]] const std::vector<QueueEntry>& entries() const { return entries_; }

  // Whether one of the jobs is still to run, or running.
  [[nodiscard]] bool has_active() const;

  // How many other jobs of the same user are.
  [[nodiscard]] int others() const { return others_; }

  // The controller forgets a job minutes after its end. Then the accounts are asked, if the site keeps any.
  std::optional<QueueEntry> find(const execution::Job& job);

 private:
  std::vector<execution::Job> jobs_;
  std::vector<QueueEntry> entries_;
  std::vector<QueueEntry> accounts_;
  std::set<std::string> asked_;  // the ids that the accounts were asked about
  int others_ = 0;
};

// The user's waiting and running jobs that molrun has submitted for a run in this folder; only their ids.
std::vector<execution::Job> jobs_working_in(const fs::path& folder);

// Whether one of the user's waiting jobs depends on this one.
bool has_dependents(const std::string& id);

// Slurm's refusal of a job for which its queue has no room now.
struct QueueFull {
  bool is_users_limit = false;  // on this user's own jobs, and not on those of an account or of the cluster
  std::string complaint;
};

// Returns the job's id, or throws QueueFull. It waits for a controller that is away, and never submits a job
// twice: `known_ids` are those of earlier jobs with the same name.
std::string sbatch(const std::string& name, const fs::path& script, const Strings& options,
                   const Strings& known_ids = {});

// Fails if Slurm says that it would never take the script.
void test_submission(const std::string& script);

// "123" or "123_7".
std::string full_id(const QueueEntry& entry);

}  // namespace molrun::schedulers
