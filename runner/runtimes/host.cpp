// The runtime without a container: programs come from the user's own PATH.
#include <algorithm>

#include "host/cores.hpp"
#include "host/visibility.hpp"
#include "runtimes/host_setup.hpp"
#include "runtimes/inside.hpp"

namespace molrun::runtimes {
namespace {

class Host final : public Runtime {
 public:
  explicit Host(Environment environment) : environment_(std::move(environment)) {}

  [[nodiscard]] Command wrap(const Launch& launch) const override {
    for (const catalog::Mount& mount : launch.mounts) {
      if (mount.source == mount.target) continue;
      fail(Fault::usage,
           "without a container, " + mount.source.string() + " cannot appear as " + mount.target.string(),
           "bind it at its own path, or choose a runtime with containers");
    }
    Command command{srun_if_parallel(launch), launch.command.env};
    const Strings setup = script_for(launch.setup, launch.root, environment_).lines;
    if (is_parallel(launch.spread)) {
      command.env.erase(step_variable);  // or the shell around it would wait for srun
    } else {
      command.env.merge(host::showing_only(launch.gpus));
    }
    const bool needs_shell = !setup.empty() || is_parallel(launch.spread) || has_stray_variables(command.env);
    if (!needs_shell && !launch.cpus.empty()) {
      command.argv = {"taskset", "-c", host::format_ranges(launch.cpus)};
    }
    append(command.argv, needs_shell ? on_host(launch, setup) : launch.command.argv);
    return command;
  }

  void require_started(const std::string& /*program*/, int exit_code,
                       const std::string& output) const override {
    if (exit_code == setup_failed && contains(output, setup_complaint)) {
      fail(Fault::machine, "its environment could not be set up",
           "check --module and --conda, and 'environments' in the site's profile or your configuration");
    }
  }

  [[nodiscard]] std::vector<Problem> problems(const Launch& launch) const override {
    // What a set-up puts on the path, only running it can tell.
    const SetupScript setup = script_for(launch.setup, launch.root, environment_);
    if (!setup.lines.empty() || !setup.problems.empty()) return setup.problems;
    const std::string& program = launch.command.argv.at(0);
    const Environment& env = launch.command.env;
    // A program given by its path may be one that an earlier step makes.
    if (contains(program, "/") ||
        find_program(program, variable(env.contains("PATH") ? env : environment_, "PATH"))) {
      return {};
    }
    return {{.message = "'" + program + "' is not installed, or not on PATH",
             .hint = "install it, load its module or name its --venv; or leave out --runtime host to use a "
                     "container"}};
  }

 private:
  // The user's own, such as one that would filter the step's GPUs a second time.
  [[nodiscard]] bool has_stray_variables(const Environment& wanted) const {
    return std::ranges::any_of(host::overruling_variables(wanted), [&](const std::string& name) {
      return environment_.contains(name) && !wanted.contains(name);
    });
  }

  Environment environment_;
};

}  // namespace

RuntimeKind host_runtime() {
  return {.make = construct_runtime<Host>,
          .detect = [](const Environment& /*environment*/) { return true; },
          .has_containers = false};
}

}  // namespace molrun::runtimes
