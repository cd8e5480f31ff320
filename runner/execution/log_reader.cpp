#include "execution/log_reader.hpp"

#include <thread>

namespace molrun::execution {

std::vector<LogFile> logs_of(const RunFolder& run, const Record& record, const std::string& only) {
  if (!only.empty() && find_named(record.steps, only) == nullptr) {
    fail(Fault::usage, "the run has no step '" + only + "'", suggest(only, names_of(record.steps)));
  }
  std::vector<LogFile> logs;
  if (only.empty()) logs.push_back({"getting the image", run.image_log()});
  for (const StepRecord& step : record.steps) {
    if (step.attempt == 0 || (!only.empty() && step.name != only)) continue;
    const RunFolder child(run.path() / step.folder);
    if (step.folder.empty()) {
      logs.push_back({step.name, run.path() / step.log});
    } else if (child.holds_run()) {
      for (const LogFile& log : logs_of(child, child.read(), "")) {
        logs.push_back({step.name + "/" + log.step, log.path});
      }
    }
  }
  for (const Job& job : record.image_jobs) {
    if (only.empty() && record.status != Status::succeeded) logs.push_back({"job " + job.id, job.log});
  }
  for (const Job& job : record.jobs) {
    if (only.empty() && !is_live(record.status) && record.status != Status::succeeded) {
      logs.push_back({"job " + job.id, run.path() / job.log});
    }
  }
  std::erase_if(logs,
                [](const LogFile& log) { return !is_present(log.path) || !fs::is_regular_file(log.path); });
  return logs;
}

void read_logs(const RunFolder& run, const std::function<Record()>& observe, const std::string& only,
               bool follow, const TextVisitor& write) {
  std::map<std::string, std::uint64_t> read_so_far;
  std::string current = only;
  while (true) {
    const Record record = observe();  // before the logs, so that the last round reads all of them
    for (const LogFile& log : logs_of(run, record, only)) {
      const auto pass_on = [&](std::string_view block) {
        if (current != log.step) write((current.empty() ? "==> " : "\n==> ") + log.step + " <==\n");
        current = log.step;
        write(block);
      };
      read_so_far[log.step] = for_each_block(log.path, pass_on, read_so_far[log.step]);
    }
    const StepRecord* step = find_named(record.steps, only);
    if (!follow || !is_live(record.status) || (step != nullptr && !step->ended.empty())) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
}

}  // namespace molrun::execution
