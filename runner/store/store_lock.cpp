#include "store/store_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <condition_variable>
#include <thread>

#include "host/processes.hpp"
#include "support/console.hpp"
#include "support/hash.hpp"
#include "support/signals.hpp"

namespace molrun::store {
namespace {

constexpr const char* holder_file = "holder";
constexpr double silence_seconds = 120;

std::string describe(const host::ProcessId& process) {
  return fmt::format("{} {} {} {}\n", process.host, process.boot_id, process.pid, process.start_ticks);
}

bool is_gone(const Strings& holder) {
  const auto number = [&](std::size_t field) { return parse_integer(holder[field]).value_or(0); };
  return holder.size() == 4 && host::liveness({holder[0], holder[1], static_cast<int>(number(2)),
                                               number(3)}) == host::Liveness::gone;
}

// Renamed first, so that the name is free at once and only one process does it.
void take_away(const fs::path& lock) {
  const WorkFolder bin(lock.parent_path());
  std::error_code another_was_quicker;
  fs::rename(lock, bin.path() / "lock", another_was_quicker);
}

}  // namespace

struct StoreLock::Heartbeat {
  std::jthread thread;
};

StoreLock::StoreLock(const fs::path& thing, const std::string& label)
    : lock_(thing.parent_path() / ("." + thing.filename().string() + ".lock")),
      work_(lock_ / random_hex(12)) {
  const fs::path file = lock_ / holder_file;
  // Silence is timed here, since the machines' clocks may differ.
  std::string last_sign;
  Stopwatch silence;
  while (!claim_folder(lock_, holder_file, describe(host::own_process()))) {
    const Strings holder = words(read_if_readable(file).value_or(""));
    if (!label.empty() && last_sign.empty() && !holder.empty() && !is_gone(holder)) {
      say("waiting for a molrun on " + holder.front() + ", which is getting " + label);
    }
    if (const std::string sign = last_change(file) + "."; std::exchange(last_sign, sign) != sign) {
      silence = {};
    }
    if (is_gone(holder) || silence.seconds() > silence_seconds) {
      take_away(lock_);
    } else {
      pause_or_stop(Milliseconds(500));
    }
  }
  make_folders(work_);
  heartbeat_ = std::make_unique<Heartbeat>(Heartbeat{std::jthread([file](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock guard(mutex);
    while (!stop.stop_requested()) {
      ::utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
      std::condition_variable_any().wait_for(guard, stop, std::chrono::seconds(10), [] { return false; });
    }
  })});
}

StoreLock::~StoreLock() {
  heartbeat_.reset();
  try {
    if (is_present(work_)) take_away(lock_);  // unless it is someone else's by now
  } catch (const Error&) {
    remove_tree(lock_);  // the disk is full
  }
}

}  // namespace molrun::store
