#include "execution/child_pool.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun::execution {
namespace {

constexpr int exit_code_before_start = 125;

// When molrun is killed, so is the child, and the supervisors of its steps stop those gently.
[[noreturn]] void work_as_child(const ChildRun& child, pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    ::_exit(::getppid() == parent ? child.work() : exit_code_before_start);
  } catch (const Stopped& stopped) {
    ::_exit(128 + stopped.signal);
  } catch (const std::exception&) {
    complain(current_error().problem());
    ::_exit(exit_code_before_start);
  }
}

}  // namespace

bool ChildPool::has_room_for(double share) const {
  for (const Running& child : running_) share += child.share;
  return running_.empty() || share <= 1 + 1e-9;
}

void ChildPool::start(const ChildRun& child) {
  const pid_t parent = ::getpid();
  const pid_t pid = ::fork();
  if (pid < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + child.name);
  if (pid == 0) work_as_child(child, parent);
  log_detail(fmt::format("child run {} is process {}, and needs {:.0f}% of this machine", child.name, pid,
                         100 * child.share));
  running_.push_back({child.name, child.share, pid});
}

void ChildPool::signal_all(int signal) const {
  for (const Running& child : running_) {
    ::kill(child.pid, signal);
    ::kill(child.pid, SIGCONT);  // after Ctrl-Z it would never answer
  }
}

std::optional<EndedChild> ChildPool::collect() {
  for (auto child = running_.begin(); child != running_.end(); ++child) {
    int status = 0;
    if (::waitpid(child->pid, &status, WNOHANG) == 0) continue;
    const int exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    const EndedChild ended{child->name, exit_code, exit_code != exit_code_before_start};
    running_.erase(child);
    return ended;
  }
  return std::nullopt;
}

}  // namespace molrun::execution
