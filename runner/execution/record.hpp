// The record of a run, and the files in state/ that it is built from. docs/runs.md describes them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/machine.hpp"
#include "host/processes.hpp"
#include "plan/request.hpp"
#include "report/document.hpp"
#include "support/error.hpp"

namespace molrun {

// One version covers the whole run folder.
inline constexpr int run_format = 1;

// Only a step can be skipped: the run ended before its turn.
enum class Status { queued, running, succeeded, failed, cancelled, interrupted, skipped };

std::string to_text(Status status);

// Written by the executor, to claim an attempt at a step. It tells the supervisor what to do.
struct AttemptStart {
  std::string started;
  std::string fingerprint;  // of all that the step's result depends on, apart from other steps' outputs
  Strings argv;
  Environment env;
  fs::path directory;
  fs::path log;
  std::string mark;  // the value of step_variable in the step's processes
  Strings discard;   // removes its container
  double grace_seconds = 0;
};

// Written by the supervisor, once nothing of the step is left running.
struct AttemptExit {
  std::string ended;
  std::optional<int> exit_code;      // unknown if the supervisor was killed
  Status stopped = Status::running;  // cancelled or interrupted, if it was not left to finish
};

// Written by the executor: its verdict.
struct AttemptResult {
  Status status = Status::failed;
  std::optional<Problem> error;
  Values metrics;
  std::string upstream;  // a digest of the outputs of the steps that it needs
};

struct StepRecord {
  std::string name;
  Status status = Status::queued;
  Strings argv;
  Environment env;
  std::optional<int> exit_code;
  int attempt = 0;
  std::string started;
  std::string ended;
  double seconds = 0;
  fs::path log;
  Values metrics;
};

struct InputRecord {
  std::string name;
  fs::path source;
  fs::path path;  // relative to the run folder, for a copy
  std::uint64_t bytes = 0;
  std::string sha256;  // for a folder, of its listing
};

struct RecipeRecord {
  std::string name;
  std::string summary;
  std::string text;
};

struct ImageRecord {
  std::string name;
  std::string reference;
  std::optional<std::string> id;
};

struct Record {
  int format = run_format;
  std::string id;
  Status status = Status::queued;
  std::optional<std::string> reason;
  std::optional<Problem> error;
  std::string headline;
  Values metrics;
  fs::path folder;
  std::string created;
  std::string started;  // these three are of the latest session: the run itself, or a resume
  std::string ended;
  double seconds = 0;
  std::string molrun;
  RecipeRecord recipe;
  Values params;
  std::vector<InputRecord> inputs;
  std::string runtime;
  std::string scheduler;
  ImageRecord image;
  Machine machine;
  std::vector<StepRecord> steps;
  std::vector<Section> sections;
  Request request;
  ProcessId process;
};

// Both exist for Record and the three Attempt types.
template <typename T>
std::string encode(const T& value);
template <typename T>
std::optional<T> decode_file(const fs::path& file);  // nothing if there is no such file

}  // namespace molrun
