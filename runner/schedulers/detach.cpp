#include "schedulers/detach.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <set>

#include "host/processes.hpp"
#include "host/sysfs.hpp"
#include "runtimes/runtime.hpp"
#include "support/console.hpp"
#include "support/value.hpp"

namespace molrun::schedulers {
namespace {

bool kills_at_logout() {
  std::error_code absent;
  std::set<fs::path> files(fs::directory_iterator("/etc/systemd/logind.conf.d", absent), {});
  files.insert("/etc/systemd/logind.conf");
  bool kills = false;
  for (const fs::path& file : files) {
    kills =
        parse_bool(host::Fields(host::read_attribute(file), '=').text("KillUserProcesses")).value_or(kills);
  }
  return kills;
}

}  // namespace

Detachment::Detachment() {
  std::array<int, 2> ends{};
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot detach");
  const File reading(ends[0]);
  if (child == 0) {
    pipe_.emplace(ends[1]);
    ::setsid();
    return;
  }
  ::close(ends[1]);
  if (char byte = 0; ::read(reading.descriptor(), &byte, 1) == 1) return;
  int status = 0;
  ::waitpid(child, &status, 0);
  ::_exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

void Detachment::get_under_way(const fs::path& log) {
  make_folders(log.parent_path());
  ::dup2(File("/dev/null", O_RDONLY).descriptor(), STDIN_FILENO);
  ::dup2(File(log, O_WRONLY | O_CREAT | O_APPEND).descriptor(), STDOUT_FILENO);
  ::dup2(STDOUT_FILENO, STDERR_FILENO);
  std::ignore = ::write(pipe_.value().descriptor(), "", 1);
  pipe_.reset();
  // ssh, for one, waits until all that it handed down is closed.
  for (const auto& [descriptor, link] : host::numbered_entries("/proc/self/fd")) {
    if (descriptor > STDERR_FILENO) ::close(static_cast<int>(descriptor));
  }
}

void warn_of_logout(const std::string& runtime) {
  if (::geteuid() == 0 || !is_present("/run/systemd/system")) return;
  if (kills_at_logout()) {
    warn(format_problem(
        {"this machine ends a user's processes at logout (KillUserProcesses)",
         "run loginctl enable-linger once, and start molrun through: systemd-run --user --scope"}));
  } else if (runtimes::runtime_kind(runtime).stops_at_logout &&
             !is_present("/var/lib/systemd/linger/" + host::user_name(::geteuid()))) {
    warn(format_problem(
        {"systemd stops rootless containers at your last logout", "run this once: loginctl enable-linger"}));
  }
}

}  // namespace molrun::schedulers
