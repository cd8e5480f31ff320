#include "schedulers/slurm/client.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "host/slurm.hpp"
#include "support/console.hpp"
#include "support/excerpt.hpp"
#include "support/pattern.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun::schedulers {
namespace {

constexpr double patience_seconds = 900;

bool is_away(const std::string& complaint) {
  return Pattern(
             "(?i)unable to contact|timed out|connection (refused|reset|failure)|zero bytes|transport "
             "endpoint|standby|communication",
             Pattern::Use::match)
      .matches(complaint);
}

// sbatch says this when the cluster's MaxJobCount is reached, and then goes on trying for two minutes.
constexpr const char* sbatch_retries = "sleeping and retrying";

void throw_if_full(const std::string& complaint) {
  if (!contains(complaint, sbatch_retries) &&
      !Pattern("(Max|Grp)SubmitJob", Pattern::Use::match).matches(complaint)) {
    return;
  }
  throw QueueFull{Pattern("MaxSubmitJob(PerUser)?Limit", Pattern::Use::match).matches(complaint),
                  std::string(trim(complaint))};
}

// Unlike capture, it heeds Ctrl-C, and does not sit through those two minutes.
Output run_sbatch(const Strings& argv) {
  const WorkFolder work(fs::temp_directory_path());
  const File out(work.path() / "out", O_WRONLY | O_CREAT);
  const File err(work.path() / "err", O_WRONLY | O_CREAT);
  Process process({argv}, {.out = out.descriptor(), .err = err.descriptor()});
  int signal = 0;
  while (!process.poll()) {
    if (signal == 0) signal = wait_for_signal(Milliseconds(50));
    if (signal != 0 || contains(read_file(work.path() / "err"), sbatch_retries)) {
      process.signal(SIGKILL);
      process.wait();
    }
  }
  if (signal != 0) throw Stopped(signal);
  return {process.wait(), read_file(work.path() / "out"), read_file(work.path() / "err")};
}

// Without the user's own defaults for the command, which could hide a job or change the output.
Output ask_slurm(const Strings& argv) {
  Strings clean{"env"};
  for (const std::string& name : keys_of(own_environment())) {
    if (name.starts_with("SQUEUE_") || name.starts_with("SACCT_")) append(clean, {"-u", name});
  }
  append(clean, argv);
  return capture({clean, {{"SLURM_TIME_FORMAT", "%s"}}});
}

// Lines of ID|STATE|REASON|END|NAME, where the id may be 123_7, or 123_[8-9] for tasks that never started.
std::vector<QueueEntry> parse_entries(const std::string& text, bool from_accounts) {
  std::vector<QueueEntry> entries;
  for (const std::string& line : split(text, '\n')) {
    const Strings fields = split(line, '|');
    if (fields.size() < 5 || fields[1].empty()) continue;
    const Strings id = split(fields[0], '_');
    QueueEntry& entry = entries.emplace_back(QueueEntry{.name = fields[4],
                                                        .id = id.front(),
                                                        .state = words(fields[1]).front(),
                                                        .reason = fields[2] == "None" ? "" : fields[2],
                                                        .ended = parse_integer(fields[3]).value_or(0)});
    // sacct adds "by UID" if a person did it, and gives no reason if Slurm did.
    entry.is_cancelled_by_slurm = from_accounts && fields[1] == "CANCELLED";
    if (const auto index = parse_integer(id.back()); index && id.size() > 1) {
      entry.index = static_cast<int>(*index);
    }
  }
  return entries;
}

// A person may have renamed a job that they submitted themselves.
bool is_of(const QueueEntry& entry, const execution::Job& job) {
  return job.id.empty() ? entry.name == job.name : entry.id == job.id;
}

std::optional<QueueEntry> find_among(const std::vector<QueueEntry>& entries, const execution::Job& job) {
  for (const auto index : {job.index, std::optional<int>()}) {
    const auto found = std::ranges::find_if(
        entries, [&](const QueueEntry& entry) { return entry.index == index && is_of(entry, job); });
    if (found != entries.end()) return *found;
  }
  return std::nullopt;
}

// Its variables would win over the script's lines.
Strings sbatch_for(const fs::path& script) {
  Strings argv{"env"};
  for (const char* name :
       {"ARRAY_INX", "ERROR", "GPUS", "GPUS_PER_NODE", "GRES", "REQUEUE", "SIGNAL", "WAIT"}) {
    append(argv, {"-u", std::string("SBATCH_") + name});
  }
  // A job that is submitted by another would take that one's GPUs, memory and folders for its own.
  const Environment environment = own_environment();
  const Pattern of_job("^(SLURMD?_|SRUN_|TMPDIR$|GPU_DEVICE_ORDINAL$|(ROCR|CUDA|HIP)_VISIBLE_DEVICES$)",
                       Pattern::Use::match);
  for (const std::string& name : host::allocation_of(environment) ? keys_of(environment) : Strings{}) {
    if (of_job.matches(name) && !name.starts_with("SLURM_CONF")) append(argv, {"-u", name});
  }
  const Environment options{{"ACCOUNT", "account"},  {"CONSTRAINT", "constraint"},
                            {"MEM_PER_NODE", "mem"}, {"PARTITION", "partition"},
                            {"QOS", "qos"},          {"RESERVATION", "reservation"},
                            {"TIMELIMIT", "time"}};
  const std::string text = read_file(script);
  for (const auto& [name, option] : options) {
    if (contains(text, "\n#SBATCH --" + option + "=")) append(argv, {"-u", "SBATCH_" + name});
  }
  argv.emplace_back("sbatch");
  return argv;
}

[[noreturn]] void reject_job(const std::string& complaint) {
  fail(contains(lower_case(complaint), "invalid") ? Fault::usage : Fault::machine, "Slurm refuses the job",
       "check --account, --partition, --constraint, --time and the numbers against the site's rules; molrun "
       "plan --script shows the job",
       excerpt_of(complaint));
}

}  // namespace

bool is_active(const std::string& state) {
  return !is_one_of(state, {"", "BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL",
                            "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT"});
}

std::string full_id(const QueueEntry& entry) {
  return entry.id + (entry.index ? "_" + std::to_string(*entry.index) : "");
}

std::optional<Queue> Queue::ask(const std::vector<execution::Job>& jobs, const execution::RunFolder& run) {
  struct stat status {};
  return ask(jobs, ::stat((run.path() / "state").c_str(), &status) == 0 ? status.st_uid : ::geteuid());
}

std::optional<Queue> Queue::ask(const std::vector<execution::Job>& jobs, unsigned owner) {
  if (!host::has_slurm(own_environment())) return std::nullopt;
  const Output answer = ask_slurm({"squeue", "--all", "--array", "--noheader", "--states=all",
                                   fmt::format("--user={}", owner), "--format=%i|%T|%r|%e|%j"});
  if (answer.exit_code != 0) return std::nullopt;
  return Queue(answer.out, jobs);
}

Queue::Queue(const std::string& squeue_output, std::vector<execution::Job> jobs)
    : jobs_(std::move(jobs)), entries_(parse_entries(squeue_output, false)) {
  const auto count_active = [&] {
    return static_cast<int>(std::ranges::count_if(entries_, is_active, &QueueEntry::state));
  };
  const int all = count_active();
  std::erase_if(entries_, [&](const QueueEntry& entry) {
    return std::ranges::none_of(jobs_, [&](const execution::Job& job) {
      return is_of(entry, job) && (!job.index || !entry.index || job.index == entry.index);
    });
  });
  others_ = all - count_active();
}

bool Queue::has_active() const { return std::ranges::any_of(entries_, is_active, &QueueEntry::state); }

std::optional<QueueEntry> Queue::find(const execution::Job& job) {
  if (auto entry = find_among(entries_, job)) return entry;
  // All at once, except for the slices of an array, which may be thousands.
  Strings ids;
  if (!job.id.empty() && asked_.insert(job.id).second) ids.push_back(job.id);
  for (const execution::Job& known : jobs_) {
    if (!known.id.empty() && asked_.insert(known.id).second) ids.push_back(known.id);
  }
  if (!ids.empty()) {
    const Output answer = ask_slurm({"sacct", "--allocations", "--noheader", "--parsable2",
                                     "--jobs=" + join(ids, ","), "--format=JobID,State,Reason,End,JobName"});
    std::ranges::copy(parse_entries(answer.out, true), std::back_inserter(accounts_));
  }
  auto entry = find_among(accounts_, job);
  if (entry && entry->is_cancelled_by_slurm && !job.begun) entry->reason = failed_dependency;
  return entry && !is_active(entry->state) ? entry : std::nullopt;  // the accounts lag behind
}

std::vector<execution::Job> jobs_working_in(const fs::path& folder) {
  const Output answer =
      ask_slurm({"squeue", "--all", "--noheader", fmt::format("--user={}", ::geteuid()), "--format=%F %o"});
  std::vector<execution::Job> jobs;
  for (const std::string& line : split(answer.out, '\n')) {
    const std::size_t space = line.find(' ');
    if (space != std::string::npos &&
        fs::path(line.substr(space + 1)).parent_path() == folder / "state/jobs") {
      jobs.push_back({.id = line.substr(0, space)});
    }
  }
  return jobs;
}

bool has_dependents(const std::string& id) {
  const Output answer = ask_slurm({"squeue", "--all", "--noheader", "--states=pending",
                                   fmt::format("--user={}", ::geteuid()), "--format=%E"});
  return answer.exit_code != 0 || Pattern(":" + id + R"(\b)", Pattern::Use::match).matches(answer.out);
}

std::string sbatch(const std::string& name, const fs::path& script, const Strings& options,
                   const Strings& known_ids) {
  Strings argv = sbatch_for(script);
  append(argv, {"--parsable", "--job-name=" + name});
  append(argv, options);
  argv.push_back(script);
  const Stopwatch watch;
  for (bool is_first = true;; is_first = false) {
    const Output answer = run_sbatch(argv);
    if (const auto id = Pattern(R"((?m)^(\d+)(?:;.*)?$)").find_in(answer.out)) return *id;
    throw_if_full(answer.err);
    if (!is_away(answer.err)) reject_job(answer.err);
    if (is_first) say("Slurm's controller does not answer; trying again");

    // The job may have arrived, and only the answer been lost.
    std::optional<Queue> queue;
    while (!queue) {
      if (watch.seconds() > patience_seconds) {
        fail(Fault::machine, "Slurm's controller does not answer",
             "molrun resume submits the run when it is back", excerpt_of(answer.err));
      }
      if (const int signal = wait_for_stop(std::chrono::seconds(5))) throw Stopped(signal);
      queue = Queue::ask({{.name = name}}, ::geteuid());
    }
    for (const QueueEntry& entry : queue->entries()) {
      if (entry.state != "CANCELLED" && !is_one_of(entry.id, known_ids)) return entry.id;
    }
  }
}

void test_submission(const std::string& script) {
  const WorkFolder work(fs::temp_directory_path());
  const fs::path file = work.path() / "job.sh";
  write_file(file, script);
  Strings argv = sbatch_for(file);
  append(argv, {"--test-only", file});
  // Its other complaints, as of nodes that are down for now, would not stop a real submission.
  const Output answer = capture({argv});
  if (answer.exit_code != 0 &&
      Pattern("(?i)invalid|unrecognized option", Pattern::Use::match).matches(answer.err)) {
    reject_job(answer.err);
  }
}

}  // namespace molrun::schedulers
