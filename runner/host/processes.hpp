// Recognising processes that are not molrun's children.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace molrun::host {

// Identifies one process for all time, which a pid alone does not, since pids are reused.
struct ProcessId {
  std::string host;
  std::string boot_id;
  int pid = 0;
  std::int64_t start_ticks = 0;
};

ProcessId own_process();

// Whether a process still runs, as far as this machine can tell.
enum class Liveness { alive, gone, on_another_host };

Liveness liveness(const ProcessId& process);

std::string boot_id();

// The processes that were started with NAME=VALUE in their environment, and their descendants. This
// finds a step's processes inside a container, after they have daemonised, and after their parent died.
std::vector<int> marked_processes(const std::string& name, const std::string& value);

// The memory of this user's marked processes, by the value of the variable NAME. Files that they
// have mapped do not count, and pages that several share count once.
std::map<std::string, std::int64_t> memory_by_mark(const std::string& name);

// The processes of this program that still have the folder open, though it has been deleted.
std::vector<ProcessId> processes_holding_deleted(const fs::path& folder, const std::string& program);

// The CPU time of the process and of the children that it has waited for, in clock ticks.
std::int64_t cpu_ticks_of(int pid);

// Whether an argument of any user's process ends with this text. Unlike an environment, that is public.
bool is_on_a_command_line(const std::string& text);

// Its name, or else its number.
std::string user_name(unsigned uid);

// The name of its user, or else that user's number; empty if the process cannot be seen.
std::string process_owner(int pid);

// Whether the process is pid 1 of a container.
bool is_container_init(int pid);

}  // namespace molrun::host
