// Reading the logs of a run, which may still be growing.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "execution/run_folder.hpp"

namespace molrun::execution {

// One of a run's logs, and the step or job that wrote it.
struct LogFile {
  std::string step;
  fs::path path;
};

// The logs that exist so far: the image's, the steps', and those of jobs that have failed. `only` picks one
// step.
std::vector<LogFile> logs_of(const RunFolder& run, const Record& record, const std::string& only);

// Passes on the logs' text, under a heading whenever the log changes. With `follow`, until `observe` says
// that the run has ended.
void read_logs(const RunFolder& run, const std::function<Record()>& observe, const std::string& only,
               bool follow, const TextVisitor& write);

}  // namespace molrun::execution
