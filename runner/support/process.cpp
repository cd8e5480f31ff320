#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <utility>
// Boost.Process 1.74 needs the two headers above, and does not include them.
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>

#include "support/console.hpp"
#include "support/error.hpp"
#include "support/redaction.hpp"

namespace molrun {
inline namespace support {
namespace {

namespace bp = boost::process;

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Runs in the child, between fork and exec.
void prepare_child(const SpawnOptions& options, pid_t parent) {
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  if (!options.holds_signals) pthread_sigmask(SIG_SETMASK, &none, nullptr);
  ::prctl(PR_SET_PDEATHSIG, options.orphan_signal);
  if (::getppid() != parent) ::_exit(1);  // orphaned before the signal was asked for
  if (!options.interactive) {
    ::setsid();
    ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  }
  if (options.in >= 0) ::dup2(options.in, STDIN_FILENO);
  if (options.out >= 0) ::dup2(options.out, STDOUT_FILENO);
  if (options.err >= 0) ::dup2(options.err, STDERR_FILENO);
  if (options.extra >= 0) ::fcntl(::dup2(options.extra, extra_descriptor), F_SETFD, 0);
}

fs::path locate(const std::string& name, const Environment& environment) {
  if (contains(name, "/")) return name;
  const auto found = find_program(name, variable(environment, "PATH"));
  if (!found) fail(Fault::machine, name + ": command not found", "install it, or add its folder to PATH");
  return *found;
}

// Output goes to memory and not to a pipe, so that a daemon which the child leaves behind cannot keep
// molrun waiting.
class Spool {
 public:
  Spool() = default;
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool() { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string text() const { return read_file("/proc/self/fd/" + std::to_string(descriptor_)); }

 private:
  int descriptor_ = ::memfd_create("output", MFD_CLOEXEC);
};

}  // namespace

struct Process::Child {
  bp::child handle;
  std::string name;
  Stopwatch age;
};

Process::Process(const Command& command, const SpawnOptions& options) {
  log_detail("running " + redacted_line(command) +
             (options.directory.empty() ? "" : " (in " + options.directory.string() + ")"));
  Environment environment = command.env;
  environment.merge(own_environment());
  const fs::path program =
      options.program.empty() ? locate(command.argv.at(0), environment) : options.program;

  // Boost would rewrite argv[0] and split values at colons, so it is handed both vectors ready made.
  Strings arguments = command.argv;
  Strings variables;
  for (const auto& [name, value] : environment) variables.push_back(join({name, value}, "="));
  std::vector<char*> argv = pointers_to(arguments);
  std::vector<char*> envp = pointers_to(variables);
  const auto setup = [&, parent = ::getpid()](auto& executor) {
    executor.cmd_line = argv.data();
    executor.env = envp.data();
    prepare_child(options, parent);
    if (!options.directory.empty() && ::chdir(options.directory.c_str()) != 0) {
      ::perror(options.directory.c_str());
      ::_exit(1);
    }
  };

  std::error_code error;
  bp::child child(bp::exe = program.string(), bp::extend::on_exec_setup = setup, error);
  if (error) {
    const bool moved = program.is_relative() && !options.directory.empty();
    fail(Fault::machine, "cannot start " + program.string() + ": " + error.message(),
         std::string(moved ? "a relative path starts at " + options.directory.string()
                           : "check that it exists") +
             "; it must be executable, and a script needs a #! line");
  }
  pid_ = child.id();
  child.detach();  // or its destructor would kill the program
  child_ = std::make_shared<Child>(Child{.handle = std::move(child), .name = command.argv.at(0)});
}

// Not Boost's running(), which reports success for a child whose exit code was lost.
std::optional<int> Process::poll() {
  siginfo_t ended{};
  const bool is_running =
      !exit_code_ && ::waitid(P_PID, static_cast<id_t>(pid_), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
      ended.si_pid == 0;
  return is_running ? std::nullopt : std::optional(wait());
}

int Process::wait() {
  if (exit_code_) return *exit_code_;
  child_->handle.wait();
  const int status = child_->handle.native_exit_code();  // exit_code() does not tell a signal from an exit
  exit_code_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  log_detail(fmt::format("{} (process {}) exited with {} after {:.3f} s", child_->name, pid_, *exit_code_,
                         child_->age.seconds()));
  return *exit_code_;
}

void Process::signal(int number) const {
  if (!exit_code_) ::kill(pid_, number);
}

void Process::signal_group(int number) const {
  if (!exit_code_) ::kill(-pid_, number);
}

Output capture(const Command& command, const fs::path& directory) {
  const Spool out;
  const Spool err;
  const int exit_code =
      Process(command, {.directory = directory, .out = out.descriptor(), .err = err.descriptor()}).wait();
  return {exit_code, out.text(), err.text()};
}

Environment own_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

}  // namespace support
}  // namespace molrun
