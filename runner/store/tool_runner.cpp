#include "store/tool_runner.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "host/processes.hpp"
#include "support/console.hpp"
#include "support/excerpt.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun::store {
namespace {

constexpr Milliseconds tick(200);
constexpr const char* job_variable = "MOLRUN_IMAGE_JOB";

// Told to stop, a build would leave its container running. If the container dies instead, the build fails
// and clears up after itself.
void abandon(Process& process, const std::string& mark) {
  std::vector<int> inits = host::marked_processes(job_variable, mark);
  std::erase_if(inits, [](int pid) { return !host::is_container_init(pid); });
  for (const int pid : inits) ::kill(pid, SIGKILL);
  const Stopwatch watch;
  while (!inits.empty() && !process.poll() && watch.seconds() < 10) wait_for_signal(tick);
  process.signal_group(SIGTERM);
  process.wait();
}

}  // namespace

int ToolRunner::run(const std::string& label, Command command, const Options& options) {
  const std::string mark = command.env[job_variable] = random_hex(12);
  command.env.insert(variables_.begin(), variables_.end());
  make_folders(log_.parent_path());
  const File log(log_, O_WRONLY | O_CREAT | O_APPEND);
  log_start_ = fs::file_size(log_);
  Process process(command, {.in = options.lock,
                            .out = log.descriptor(),
                            .err = log.descriptor(),
                            .orphan_signal = options.lock >= 0 ? 0 : SIGTERM});
  ProgressLine progress;
  const Stopwatch watch;
  while (!process.poll()) {
    Strings lines;
    if (options.progress) {
      lines = {options.progress()};
    } else if (static_cast<std::uint64_t>(bytes_in(log_)) >
               log_start_) {  // or its last line is an earlier program's
      lines = recent_lines(log_);
    }
    progress.show(fmt::format("{}, {}: {}", label, format_duration(watch.seconds()),
                              lines.empty() ? "" : lines.back()));
    if (const int signal = wait_for_signal(tick)) {
      abandon(process, mark);
      throw Stopped(signal);
    }
  }
  return process.wait();
}

Problem ToolRunner::failure_to(const std::string& action, const std::string& usual_fix) const {
  std::string output;
  if (is_present(log_)) {
    for_each_block(
        log_, [&](std::string_view block) { output += block; }, log_start_);
  }
  return {fmt::format("cannot {}; the whole log is {}", action, log_.string()), usual_fix,
          excerpt_of(output)};
}

void ToolRunner::fail_to(const std::string& action, const std::string& usual_fix) const {
  throw Error(Fault::machine, failure_to(action, usual_fix));
}

}  // namespace molrun::store
