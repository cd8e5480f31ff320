#include "schedulers/slurm/feeding.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <span>

#include "run_report/run_report.hpp"
#include "schedulers/slurm/jobs.hpp"
#include "store/store_lock.hpp"
#include "support/console.hpp"
#include "support/excerpt.hpp"
#include "support/json.hpp"
#include "support/pattern.hpp"
#include "support/process.hpp"
#include "support/time.hpp"

namespace molrun::schedulers {
namespace {

constexpr int slice_format = 1;

// Neighbours in a record's list of jobs, of which each waits for the one before.
using JobChain = std::span<execution::Job>;

std::vector<JobChain> chains_in(std::vector<execution::Job>& jobs) {
  std::vector<JobChain> chains;
  for (execution::Job& job : jobs) {
    if (!job.after) chains.emplace_back(&job, 0);
    chains.back() = {chains.back().data(), chains.back().size() + 1};
  }
  return chains;
}

// It has the list of slices, and a file that tells that the submitting was stopped. Each session has its own.
fs::path slices_folder(const execution::Record& sweep) {
  return sweep.folder / "state/jobs" / sweep.jobs.front().name;
}

std::vector<int> points_left_of(const execution::Job& array) {
  if (!array.id.empty()) return {};
  std::set<int> points(array.points.begin(), array.points.end());
  for (const execution::ArraySlice& slice : array.slices) {
    for (const int point : slice.points) points.erase(point);
  }
  return {points.begin(), points.end()};
}

bool has_sbatch_arg(const execution::Record& record, const char* pattern) {
  return std::ranges::any_of(record.request.slurm.sbatch_args, [&](const std::string& option) {
    return Pattern(pattern, Pattern::Use::match).matches(option);
  });
}

// Adds the image jobs to what the user has told the first job to wait for.
Strings first_dependency(const execution::Record& record) {
  Strings conditions;
  for (const execution::Job& job : record.image_jobs) {
    if (job.state != "COMPLETED") conditions.push_back("afterok:" + job.id);
  }
  if (conditions.empty()) return {};
  for (const std::string& option : record.request.slurm.sbatch_args) {
    if (const auto own = Pattern("^(?:--dependency=|-d ?)(.+)").find_in(option)) conditions.push_back(*own);
  }
  // Slurm cannot mix "any of" with "all of". The job then waits on its node for the image.
  const std::string all = join(conditions, ",");
  return contains(all, "?") ? Strings{} : Strings{"--dependency=" + all};
}

// Submits all jobs of the chain or none, and returns their ids. `points` are for arrays.
Strings submit_chain(const execution::Record& record, JobChain chain, const std::vector<int>& points) {
  // Held, the first cannot start before it is known whether the others fit.
  const bool holds = chain.size() > 1 && !has_sbatch_arg(record, "^(--hold|-H)");
  Strings ids;
  try {
    for (const execution::Job& job : chain) {
      // Slurm reads % in a log's name as the start of a pattern.
      Strings options{"--chdir=" + record.folder.string(),
                      "--output=" + replace_all(record.folder, "%", "%%") + "/" + job.log.string()};
      append(options, ids.empty() ? first_dependency(record) : Strings{dependency_option(job, ids.back())});
      if (ids.empty() && holds) options.emplace_back("--hold");
      if (!points.empty()) options.push_back(array_option(record.request.site.cluster, job, points));
      Strings earlier;
      for (const execution::ArraySlice& slice : job.slices) earlier.push_back(slice.id);
      ids.push_back(sbatch(job.name, script_file(record.folder, job), options, earlier));
    }
  } catch (...) {
    ids.insert(ids.begin(), "scancel");
    if (ids.size() > 1) capture({ids});
    throw;
  }
  if (holds) capture({{"scontrol", "release", ids.front()}});
  return ids;
}

void submit_whole(const execution::Record& record, JobChain chain) {
  const Strings ids = submit_chain(record, chain, {});
  for (std::size_t i = 0; i < chain.size(); ++i) {
    chain[i].id = ids[i];
    say(fmt::format("submitted job {}: {}", ids[i], run_report::describe_resources(chain[i])));
  }
}

void submit_slice(const execution::Record& sweep, JobChain chain, const std::vector<int>& points) {
  const Strings ids = submit_chain(sweep, chain, points);
  for (std::size_t i = 0; i < chain.size(); ++i) chain[i].slices.push_back({ids[i], points});
  Json by_job;
  for (const execution::Job& job : sweep.jobs) {
    for (const execution::ArraySlice& slice : job.slices) {
      by_job[job.name].push_back({slice.id, slice.points});
    }
  }
  write_file(slices_folder(sweep) / "slices.json", Json{{"format", slice_format}, {"jobs", by_job}}.dump());
}

// Slurm does not tell how much room there is, so slices grow until one is refused, and then shrink. It throws
// QueueFull only if not one point has gone in.
void fill_queue(execution::Record& sweep) {
  std::size_t size = 1;
  bool may_grow = true;
  bool has_submitted = false;
  for (const JobChain chain : chains_in(sweep.jobs)) {
    for (auto points = points_left_of(chain.front()); !points.empty();
         points = points_left_of(chain.front())) {
      points.resize(std::min(size, points.size()));
      try {
        submit_slice(sweep, chain, points);
        has_submitted = true;
        if (may_grow) size *= 2;
      } catch (const QueueFull&) {
        may_grow = false;
        size = points.size() / 2;
        if (size == 0 && !has_submitted) throw;
        if (size == 0) return;
      }
    }
  }
}

}  // namespace

void wait_for_room(const std::function<void()>& submit) {
  bool has_told = false;
  for (const Stopwatch age;;) {
    // Asked first: the user's last other job may end just after Slurm has refused.
    const auto queue = has_told ? Queue::ask({}, ::geteuid()) : std::nullopt;
    try {
      return submit();
    } catch (const QueueFull& full) {
      if (full.is_users_limit && queue && queue->others() == 0) {
        fail(Fault::machine,
             "Slurm's limit on your queued jobs is too low for this run, although you have no other",
             "choose another --qos or --account, or run it inside one allocation",
             excerpt_of(full.complaint));
      }
      if (!std::exchange(has_told, true)) {
        say(fmt::format("Slurm's queue is full: {}; waiting for room, and Ctrl-C cancels",
                        full.is_users_limit ? "you have as many jobs in it as you may"
                                            : "the cluster or your account has as many jobs as it may"));
      }
    }
    if (const int signal =
            wait_for_stop(Milliseconds(static_cast<int>(1000 * std::clamp(age.seconds() / 4, 2.0, 30.0))))) {
      throw Stopped(signal);
    }
  }
}

fs::path script_file(const fs::path& run, const execution::Job& job) {
  return run / "state/jobs" / (job.name + ".sh");
}

void submit_first(execution::Record& record) {
  if (record.points.empty()) return wait_for_room([&] { submit_whole(record, record.jobs); });
  try {
    for (const JobChain chain : chains_in(record.jobs)) submit_whole(record, chain);
    return;
  } catch (const QueueFull& full) {
    log_detail(full.complaint);
  }
  record.is_fed = true;
  if (record.jobs.front().id.empty()) wait_for_room([&] { fill_queue(record); });
  say("Slurm's queue is too full for all points at once; as tasks end, they submit the others");
}

void read_slices(execution::Record& sweep) {
  if (!sweep.is_fed) return;
  Json stored =
      Json::parse(read_if_readable(slices_folder(sweep) / "slices.json").value_or(""), nullptr, false);
  if (!stored.is_object()) return;
  for (execution::Job& job : sweep.jobs) {
    job.slices.clear();
    for (const Json& slice : stored["jobs"][job.name]) job.slices.push_back({slice.at(0), slice.at(1)});
  }
}

std::set<int> unsubmitted_points(const execution::Record& sweep) {
  std::set<int> points;
  for (const execution::Job& job : sweep.is_fed ? sweep.jobs : std::vector<execution::Job>{}) {
    const std::vector<int> own = points_left_of(job);
    points.insert(own.begin(), own.end());
  }
  return points;
}

std::optional<QueueFull> submit_more(execution::Record sweep) {
  if (unsubmitted_points(sweep).empty()) return std::nullopt;
  const store::StoreLock lock(slices_folder(sweep), "");
  read_slices(sweep);
  try {
    if (!is_submitting_stopped(sweep)) fill_queue(sweep);
  } catch (const QueueFull& full) {
    return full;
  }
  return std::nullopt;
}

void submit_more_from_task(execution::Record sweep, const QueueEntry& task) {
  sweep.image_jobs.clear();  // they are done, and Slurm may have forgotten them
  const auto full = submit_more(sweep);
  const auto queue = full ? Queue::ask(sweep.jobs, ::geteuid()) : std::nullopt;
  if (!queue || (full->is_users_limit && queue->others() == 0)) return;
  const auto is_other_task = [&](const QueueEntry& entry) {
    // The later jobs of a point that has failed are about to be cancelled.
    const bool is_doomed = entry.reason == "Dependency" && entry.index == task.index;
    return is_active(entry.state) && entry.state != "COMPLETING" && !is_doomed &&
           full_id(entry) != full_id(task);
  };
  if (std::ranges::any_of(queue->entries(), is_other_task)) return;
  say("Slurm's queue is full, so this task is queued again, to submit the next points later");
  capture({{"scontrol", "update", "JobId=" + full_id(task), "Requeue=1"}});
  capture({{"scontrol", "requeue", full_id(task)}});
}

void stop_submitting(const execution::Record& sweep) {
  if (unsubmitted_points(sweep).empty()) return;
  // Whoever is submitting at this moment gets to the end first.
  const store::StoreLock lock(slices_folder(sweep), "");
  write_file(slices_folder(sweep) / "stopped", "");
}

bool is_submitting_stopped(const execution::Record& sweep) {
  return is_present(slices_folder(sweep) / "stopped");
}

}  // namespace molrun::schedulers
