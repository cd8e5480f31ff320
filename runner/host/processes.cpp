#include "host/processes.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <optional>

#include "host/machine.hpp"
#include "host/sysfs.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::host {
namespace {

std::string proc_file(int pid, const char* name) {
  return read_if_readable(fmt::format("/proc/{}/{}", pid, name)).value_or("");
}

struct Stat {
  int parent = 0;
  std::int64_t start_ticks = 0;
  std::int64_t cpu_ticks = 0;
};

// Nothing for a process that has ended, even if nobody has waited for it yet.
std::optional<Stat> read_stat(int pid) {
  const std::string text = proc_file(pid, "stat");
  const Strings fields = words(text.substr(text.rfind(')') + 1));  // the name before it may hold anything
  if (fields.size() < 20 || fields[0] == "Z" || fields[0] == "X") return std::nullopt;
  const auto number = [&](std::size_t field) { return parse_integer(fields[field]).value_or(0); };
  return Stat{.parent = static_cast<int>(number(1)),
              .start_ticks = number(19),
              .cpu_ticks = number(11) + number(12) + number(13) + number(14)};
}

Strings status_field(int pid, const std::string& key) {
  return words(Fields(proc_file(pid, "status"), ':').text(key));
}

// Older kernels do not tell the shares of anonymous pages, so there a shared page counts in each process.
std::int64_t own_memory_of(int pid) {
  const Fields fields(proc_file(pid, "smaps_rollup") + proc_file(pid, "status"), ':');
  const auto field = [&](const char* key) {
    return 1024 * parse_integer(words(fields.text(key) + " 0")[0]).value_or(0);
  };
  return fields.text("Pss_Anon").empty() ? field("VmRSS") - field("RssFile")
                                         : field("Pss_Anon") + field("Pss_Shmem");
}

}  // namespace

std::string boot_id() { return read_attribute("/proc/sys/kernel/random/boot_id"); }

ProcessId own_process() {
  return {.host = host_name(),
          .boot_id = boot_id(),
          .pid = ::getpid(),
          .start_ticks = read_stat(::getpid()).value_or(Stat{}).start_ticks};
}

Liveness liveness(const ProcessId& process) {
  // The boot id comes first, since a laptop's name changes with its network.
  if (process.boot_id != boot_id()) {
    return process.host == host_name() ? Liveness::gone : Liveness::on_another_host;
  }
  const auto stat = read_stat(process.pid);
  return stat && stat->start_ticks == process.start_ticks ? Liveness::alive : Liveness::gone;
}

std::vector<int> marked_processes(const std::string& name, const std::string& value) {
  const std::string mark = '\0' + name + "=" + value + '\0';
  const int own = ::getpid();
  std::vector<int> found;
  std::vector<int> others;
  for (const fs::path& entry : fs::directory_iterator("/proc")) {
    const auto pid = static_cast<int>(parse_integer(entry.filename().string()).value_or(0));
    if (pid == 0 || pid == own) continue;
    (contains('\0' + proc_file(pid, "environ"), mark) ? found : others).push_back(pid);
  }
  if (found.empty()) return found;

  std::map<int, std::vector<int>> children;
  for (const int pid : others) {
    if (const auto stat = read_stat(pid)) children[stat->parent].push_back(pid);
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::vector<int>& more = children[found[i]];
    found.insert(found.end(), more.begin(), more.end());
  }
  return found;
}

std::map<std::string, std::int64_t> memory_by_mark(const std::string& name) {
  const std::string start = '\0' + name + "=";
  std::map<std::string, std::int64_t> bytes;
  for (const auto& [number, entry] : numbered_entries("/proc")) {
    const int pid = static_cast<int>(number);
    const std::string environment = '\0' + proc_file(pid, "environ");  // only root can read another user's
    const std::size_t at = environment.find(start);
    if (at != std::string::npos && (::geteuid() != 0 || process_owner(pid) == user_name(0))) {
      bytes[&environment[at + start.size()]] = 0;
    }
  }
  for (auto& [mark, sum] : bytes) {
    for (const int pid : marked_processes(name, mark)) sum += own_memory_of(pid);
  }
  return bytes;
}

std::vector<ProcessId> processes_holding_deleted(const fs::path& folder, const std::string& program) {
  std::vector<ProcessId> found;
  for (const auto& [number, entry] : numbered_entries("/proc")) {
    const int pid = static_cast<int>(number);
    const auto stat = proc_file(pid, "comm").starts_with(program) ? read_stat(pid) : std::nullopt;
    if (!stat) continue;
    for (const auto& descriptor : numbered_entries(entry / "fd")) {
      if (std::error_code closed;
          fs::read_symlink(descriptor.second, closed) != folder.string() + " (deleted)") {
        continue;
      }
      ProcessId& process = found.emplace_back(own_process());
      std::tie(process.pid, process.start_ticks) = std::tie(pid, stat->start_ticks);
      break;
    }
  }
  return found;
}

std::int64_t cpu_ticks_of(int pid) { return read_stat(pid).value_or(Stat{}).cpu_ticks; }

bool is_on_a_command_line(const std::string& text) {
  return std::ranges::any_of(numbered_entries("/proc"), [&](const auto& process) {
    return contains(read_if_readable(process.second / "cmdline").value_or(""), text + '\0');
  });
}

std::string user_name(unsigned uid) {
  const passwd* account = ::getpwuid(uid);
  return account != nullptr ? account->pw_name : std::to_string(uid);
}

std::string process_owner(int pid) {
  const Strings uids = status_field(pid, "Uid");
  return uids.empty() ? "" : user_name(static_cast<unsigned>(std::stoul(uids.front())));
}

bool is_container_init(int pid) {
  const Strings pids = status_field(pid, "NSpid");  // one for each namespace that it is in
  return pids.size() > 1 && pids.back() == "1";
}

}  // namespace molrun::host
