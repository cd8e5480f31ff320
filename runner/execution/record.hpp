// The record of a run, and the files in state/ that it is built from. docs/reference/json.md describes them.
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
#include "plan/outliers.hpp"
#include "plan/rate.hpp"
#include "plan/request.hpp"
#include "report/document.hpp"
#include "support/error.hpp"
#include "support/value.hpp"

namespace molrun::execution {

// The versions of the stored formats. schema/migrations.cpp reads the older ones.
inline constexpr int run_format = 1;
inline constexpr int attempt_format = 2;  // of start.json

// The state of a run, a step or a sweep's point. A step or point is skipped if the run ended before its turn.
// A run is paused by --until or, if it is a child run, while it waits for its next job.
enum class Status { queued, running, succeeded, failed, cancelled, interrupted, paused, skipped };

using support::to_text;  // or the overload below would hide it
std::string to_text(Status status);
std::optional<Status> parse_status(std::string_view text);

// A run is queued while it runs no step and waits for a lease or for Slurm.
inline bool is_live(Status status) { return status == Status::queued || status == Status::running; }

// Names one thing that a step's result depends on, such as an input file or the container image.
struct Dependency {
  // The sort of thing depended on.
  enum class Kind {
    file,         // an output of a step that it needs, which a person may edit
    input,        // one of the run's inputs
    definition,   // its command, variables, generated files, resources and outputs
    environment,  // the host's software: modules, conda, venv and ROCm
    image,
    processor,  // only for a timing
    step,       // the attempt at a step that it needs
    variable,   // one of the recipe's
    parent      // what the parent run gives a child run
  };

  Kind kind = Kind::definition;
  std::string name;  // of the file, input, step or variable

  bool operator==(const Dependency&) const = default;
  bool operator<(const Dependency& other) const {
    return std::tie(kind, name) < std::tie(other.kind, other.name);
  }
};

// Everything that a step's result depends on, each with a fingerprint of its state, such as a digest. On a
// resume, the step is redone if any has changed.
using Dependencies = std::map<Dependency, std::string>;

// The digest and the modification time of a step's output, to tell whether a person has edited it since.
struct OutputRecord {
  std::string digest;
  std::string modified;
  int edits = 0;  // how often it was found changed between sessions
};

// The recorded state of all outputs of a run's steps, by their paths in the run folder.
using Outputs = std::map<std::string, OutputRecord>;

// The contents of start.json, written before a step runs: the command for the supervisor process to start,
// the machine and GPUs, and what the result depends on.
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
  Strings reclaim;   // returns ownership of the step's files to the user
  double grace_seconds = 0;
  std::vector<host::GpuUsage> gpus;  // of its lease, as yet without figures
  std::vector<int> cpus;
  std::string job;              // Slurm's, if it runs in one
  bool spans_nodes = false;     // so only Slurm can reach its processes
  fs::path system_root;         // for a timing: where sys/ is, to see who else uses its GPUs
  int threads = 0;              // see Step
  std::int64_t most_bytes = 0;  // of memory, for all the user's steps together; 0 for no limit
};

// The contents of exit.json, which the supervisor process writes once nothing of a step is left running: the
// exit code, the duration and the GPU usage.
struct AttemptExit {
  std::string ended;
  std::optional<double> seconds;  // by a clock that nobody can set; none if its supervisor was killed
  std::optional<int> exit_code;   // none if it never started, or its supervisor was killed
  std::optional<Status> stopped;  // cancelled or interrupted, if it was not left to finish
  std::vector<host::GpuUsage> gpus;
  std::optional<host::OtherLoad> other_load;
  std::int64_t excess_bytes =
      0;                      // the memory in use, if the step was killed for going over AttemptStart's limit
  Dependencies dependencies;  // a copy, for when start.json is damaged
};

double seconds_of(const AttemptStart& start, const AttemptExit& exit);

// The contents of result.json, the verdict on a step that has ended: success or error, metrics and outputs.
struct AttemptResult {
  Status status = Status::failed;
  std::optional<Problem> error;
  Values metrics;
  std::vector<report::Section> tables;
  bool machine_at_fault = false;
  std::vector<fs::path> named_outputs;  // those of the run that the step has written without declaring them
  Outputs outputs;                      // the entries of the run's `outputs` that have changed with this step
};

// How far a running step or run is. A step that can tell keeps this in its attempt's progress.json.
struct Progress {
  std::optional<double> fraction;      // that is done: of the running step, or of a sweep's points
  std::optional<double> seconds_left;  // an estimate, which counts later steps of the same kind too
  std::string text;
};

// One step's entry in run.json: its status, command, times, hardware and metrics.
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
  std::optional<Progress> progress;  // while it runs; not stored
};

// One input's entry in run.json: where the file or folder came from, its size and its checksum.
struct InputRecord {
  std::string name;
  fs::path source;
  fs::path path;  // relative to the run folder, for a copy
  std::uint64_t bytes = 0;
  std::string sha256;  // for a folder, of its listing
};

// The recipe's entry in run.json: its name, and its full YAML text when the run was last started.
struct RecipeRecord {
  std::string name;
  std::string summary;
  std::string text;
};

// A container image's entry in run.json: which image the steps ran in, with its exact id.
struct ImageRecord {
  std::string name;
  std::string variant;
  std::string reference;
  std::optional<std::string> id;
};

// The first and the last part of a run that one batch job executes. A part is a group of consecutive steps
// with the same resources (see parts_of). Each end is a path: a part's number and then, if that part is a
// child run, the number of a part of the child, and so on. An empty end is that of the whole run.
struct JobRange {
  std::vector<int> first;
  std::vector<int> last;
};

// Some tasks of a job array, which Slurm has accepted under an id of their own, since the whole array was
// more than its queue would take.
struct ArraySlice {
  std::string id;
  std::vector<int> points;
};

// A Slurm job or job array: its id, its resources and its last known state. It runs some of a run's steps, or
// prepares an image that they need.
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
  std::vector<ArraySlice> slices;  // those submitted so far, of an array that has no `id`
  std::optional<int> index;        // in a point's own record
  fs::path log;
  bool begun = false;
  bool handed_on = false;  // it has done its steps, and a later job does the rest
  std::string state;       // these two in Slurm's words, as last seen
  std::string reason;
};

// One point (a combination of parameter values) in the record of a sweep, with the status and the metrics of
// its run. The point's own folder has the details.
struct PointRecord {
  std::map<std::string, std::string> values;
  fs::path folder;
  Status status = Status::queued;
  std::optional<std::string> reason;
  Values metrics;
  int outdated_session = 0;  // up to this one, the sessions in its folder no longer count
  double seconds = 0;        // these two are not stored
  std::optional<Progress> progress;
};

// The record of a run, as stored in run.json: its status, request, inputs, steps, jobs and results.
struct Record {
  int format = run_format;
  std::string id;
  Status status = Status::queued;
  std::optional<std::string> reason;
  std::optional<Problem> error;
  std::optional<host::Waiting> waiting;
  std::optional<Progress> progress;  // while it runs; see progress_of
  std::string headline;
  Values metrics;
  std::optional<plan::Rate> rate;
  std::vector<plan::SpeedCheck> speed_checks;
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
  std::vector<Job> image_jobs;  // that `jobs` wait for. Other runs may wait for them too
  bool is_fed = false;          // a sweep that goes into the queue slice by slice
  bool submitted = false;       // from then on Slurm knows whether it is alive, and `process` does not
  std::vector<report::Section> sections;
  Strings methods;  // see plan::Work
  plan::Request request;
  host::ProcessId process;
};

// Whether the run checks a machine, so that its results hold only for that machine at that time.
inline bool is_check(const Record& record) { return !record.speed_checks.empty(); }

// JSON conversion. These three are defined for Record, AttemptStart, AttemptExit, AttemptResult and Progress.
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
