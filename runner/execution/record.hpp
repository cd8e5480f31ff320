// The record of a run, and the files in state/ that it is built from. docs/runs.md describes them.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "host/cpu_meter.hpp"
#include "host/gpu_meter.hpp"
#include "host/leases/lease.hpp"
#include "host/machine.hpp"
#include "host/processes.hpp"
#include "plan/rate.hpp"
#include "plan/request.hpp"
#include "report/document.hpp"
#include "support/error.hpp"
#include "support/value.hpp"

namespace molrun::execution {

// The versions of the stored formats. schema/migrations.cpp reads the older ones.
inline constexpr int run_format = 1;
inline constexpr int attempt_format = 2;  // of start.json

// How a run or a step stands. Only a step can be skipped: the run ended before its turn. Only a run can be
// paused, by --until.
enum class Status { queued, running, succeeded, failed, cancelled, interrupted, paused, skipped };

using support::to_text;  // or the overload below would hide it
std::string to_text(Status status);
std::optional<Status> parse_status(std::string_view text);

// A run is queued while it runs no step and waits for a lease or for Slurm.
inline bool is_live(Status status) { return status == Status::queued || status == Status::running; }

// One thing that a step's result depends on.
struct Dependency {
  // `file` is an output of an earlier step, and `step` is that step's attempt.
  enum class Kind { file, input, definition, environment, image, processor, step, variable, parent };

  Kind kind = Kind::definition;
  std::string name;  // of the file, input, step or variable

  bool operator==(const Dependency&) const = default;
  bool operator<(const Dependency& other) const {
    return std::tie(kind, name) < std::tie(other.kind, other.name);
  }
};

// With the state of each, such as a digest. A step is redone when one of these changes.
using Dependencies = std::map<Dependency, std::string>;

// A step's output as molrun last saw it, which tells whether a person has edited it since.
struct OutputRecord {
  std::string digest;
  std::string modified;
  int edits = 0;  // how often it was found changed between sessions
};

// By their paths in the run folder.
using Outputs = std::map<std::string, OutputRecord>;

// Written by the executor, to claim an attempt at a step. It tells the supervisor what to do.
struct AttemptStart {
  int format = attempt_format;
  int session = 0;
  std::string started;
  host::Machine machine;
  Dependencies dependencies;
  std::string image;  // its name
  fs::path checkpoint;
  std::set<fs::path> writes;  // its outputs, and the metric files that it created
  Strings argv;
  Environment env;
  fs::path directory;
  fs::path log;
  std::string mark;  // the value of step_variable in the step's processes
  Strings discard;   // removes its container
  Strings reclaim;   // gives the user the files that it made another's
  double grace_seconds = 0;
  std::vector<host::GpuUsage> gpus;  // of its lease, as yet without figures
  std::vector<int> cpus;
  std::string job;           // Slurm's, if it runs in one
  bool spans_nodes = false;  // so only Slurm can reach its processes
  fs::path system_root;      // for a timing: where sys/ is, to see who else uses its GPUs
  int threads = 0;           // see Step
};

// Written by the supervisor, once nothing of the step is left running.
struct AttemptExit {
  std::string ended;
  std::optional<double> seconds;  // by a clock that nobody can set; none if its supervisor was killed
  std::optional<int> exit_code;   // none if it never started, or its supervisor was killed
  std::optional<Status> stopped;  // cancelled or interrupted, if it was not left to finish
  std::vector<host::GpuUsage> gpus;
  std::optional<host::OtherLoad> other_load;
  Dependencies dependencies;  // a copy, for when start.json is damaged
};

double seconds_of(const AttemptStart& start, const AttemptExit& exit);

// Written by the executor: its verdict.
struct AttemptResult {
  Status status = Status::failed;
  std::optional<Problem> error;
  Values metrics;
  std::vector<report::Section> tables;
  bool machine_at_fault = false;
  std::vector<fs::path> named_outputs;  // those of the run that the step has written without declaring them
  Outputs outputs;                      // the entries of the run's `outputs` that have changed with this step
};

// A step in the record of its run.
struct StepRecord {
  std::string name;
  Status status = Status::queued;
  Strings argv;
  Environment env;
  std::optional<int> exit_code;
  int attempt = 0;       // for a step that is a recipe, the session of its child run
  fs::path folder;       // of that child run
  std::string revision;  // of that child run, when the steps after it took its results; see revision_of
  std::string image;     // if it is not the run's
  std::string host;
  std::string started;
  std::string ended;
  double seconds = 0;
  fs::path log;
  Values metrics;
  std::vector<report::Section> tables;
  std::vector<host::GpuUsage> gpus;
  std::vector<int> cpus;
};

// A file or folder that the run has read.
struct InputRecord {
  std::string name;
  fs::path source;
  fs::path path;  // relative to the run folder, for a copy
  std::uint64_t bytes = 0;
  std::string sha256;  // for a folder, of its listing
};

// The recipe as it was when the run last began.
struct RecipeRecord {
  std::string name;
  std::string summary;
  std::string text;
};

// An image that steps have run in.
struct ImageRecord {
  std::string name;
  std::string variant;
  std::string reference;
  std::optional<std::string> id;
};

// The stretch of a run that one job does. Each end is the number of a part (see parts_of) and then, if that
// part is a child run, of a part of the child, and so on. An empty end is that of the whole run.
struct JobRange {
  std::vector<int> first;
  std::vector<int> last;
};

// A batch job, or an array of them, that runs some of a run's steps.
struct Job {
  std::string name;  // unique, so it also finds a job whose id was never learnt
  std::string id;
  int part = 0;  // see parts_of
  bool is_last = true;
  JobRange range;
  std::optional<int> after;  // the job that has to succeed first, by its place in the list
  Strings steps;             // those of a child run as CHILD/STEP
  int nodes = 1;
  int cpus = 1;
  int gpus = 0;
  int billed_gpus = 0;
  double grace_seconds = 0;
  bool continues = false;   // it has a step with a checkpoint
  int requeues = 0;         // how often it has queued itself again
  std::vector<int> points;  // of a sweep. Each is a task of the array, whose index is less by `offset`
  int offset = 0;
  std::optional<int> index;  // in a point's own record
  fs::path log;
  bool begun = false;
  bool handed_on = false;  // it has done its steps, and a later job does the rest
  std::string state;       // these two in Slurm's words, as last seen
  std::string reason;
};

// A point in the record of its sweep. The point's own folder has the rest.
struct PointRecord {
  std::map<std::string, std::string> values;
  fs::path folder;
  Status status = Status::queued;
  std::optional<std::string> reason;
  Values metrics;
  int outdated_session = 0;  // up to this one, the sessions in its folder no longer count
};

// All that is known of a run: the contents of run.json.
struct Record {
  int format = run_format;
  std::string id;
  Status status = Status::queued;
  std::optional<std::string> reason;
  std::optional<Problem> error;
  std::optional<host::Waiting> waiting;
  std::string headline;
  Values metrics;
  std::optional<plan::Rate> rate;
  std::optional<bool> agrees;  // with the run that it reproduces, if that can be told
  fs::path folder;
  std::string created;
  std::string started;  // these three are of the latest session: the run itself, or a resume
  std::string ended;
  double seconds = 0;
  std::string molrun;
  RecipeRecord recipe;
  Values params;
  std::vector<InputRecord> inputs;
  Outputs outputs;
  std::map<std::string, fs::path> named_outputs;  // once it has succeeded; relative to the run folder
  std::string runtime;
  std::string scheduler;
  ImageRecord image;
  std::map<std::string, ImageRecord> step_images;  // by the name that the steps give
  host::Machine machine;                           // that the latest step ran on
  std::vector<StepRecord> steps;
  std::vector<PointRecord> points;
  std::vector<Job> jobs;
  bool submitted = false;  // from then on Slurm knows whether it is alive, and `process` does not
  std::vector<report::Section> sections;
  plan::Request request;
  host::ProcessId process;
};

// These three exist for Record and the three Attempt types.
template <typename T>
std::string encode(const T& value);
template <typename T>
std::optional<T> decode_file(const fs::path& file);  // nothing if there is no such file

// For a file in state/: one that is damaged gives a warning, and counts as absent.
template <typename T>
std::optional<T> decode_state_file(const fs::path& file);

// Far quicker: only the fields of a run.json that a list of runs shows. Nothing if it cannot be read.
std::optional<Record> decode_head(const fs::path& file);

}  // namespace molrun::execution
