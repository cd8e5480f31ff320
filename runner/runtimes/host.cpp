#include "runtimes/host.hpp"

#include <fmt/core.h>

#include "host/cores.hpp"
#include "host/visibility.hpp"
#include "runtimes/host_setup.hpp"

namespace molrun {
namespace {

constexpr int setup_failed = 125;
constexpr std::string_view setup_complaint = "molrun: the environment could not be set up";

// The variables are set again afterwards, since a module may have changed them. Search paths are not, since
// extending those is what it is for.
std::string script_around(const Strings& setup, const Environment& env) {
  Strings exports{"export"};
  for (const auto& [name, value] : env) {
    if (!name.ends_with("PATH")) exports.push_back(name + "=" + shell_quote(value));
  }
  // In a function, a sourced script does not take the step's arguments for its own.
  return fmt::format(
      R"(set_up() {{ {}; }}; set_up || {{ echo '{}' >&2; exit {}; }}; unset {}; {}; exec "$@")",
      join(setup, " && "), setup_complaint, setup_failed, join(overruling_variables(env), " "),
      join(exports, " "));
}

class Host final : public Runtime {
 public:
  explicit Host(Environment environment) : environment_(std::move(environment)) {}

  [[nodiscard]] Command wrap(const Launch& launch) const override {
    for (const Mount& mount : launch.mounts) {
      if (mount.source == mount.target) continue;
      fail(Fault::usage,
           "without a container, " + mount.source.string() + " cannot appear as " + mount.target.string(),
           "bind it at its own path, or choose a runtime with containers");
    }
    Command command{.env = launch.command.env};
    command.env.merge(showing_only(launch.gpus));
    if (const Strings setup = script_for(launch.setup, launch.root, environment_).lines; !setup.empty()) {
      command.argv = {"bash", "-c", script_around(setup, command.env), launch.name};
    } else if (const Strings stray = stray_variables(command.env); !stray.empty()) {
      command.argv = {"sh", "-c", fmt::format(R"(unset {}; exec "$@")", join(stray, " ")), launch.name};
    }
    if (!launch.cpus.empty()) append(command.argv, {"taskset", "-c", format_ranges(launch.cpus)});
    append(command.argv, launch.command.argv);
    return command;
  }

  [[nodiscard]] Strings discard(const std::string& /*name*/) const override { return {}; }

  [[nodiscard]] Strings reclaim(const fs::path& /*folder*/) const override { return {}; }

  void require_started(const std::string& /*program*/, int exit_code,
                       const std::string& output) const override {
    if (exit_code == setup_failed && contains(output, setup_complaint)) {
      fail(Fault::machine, "its environment could not be set up",
           "check 'environments' in the site's profile or your configuration");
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

  [[nodiscard]] Strings notes() const override { return {}; }

  [[nodiscard]] ImageStore* images() override { return nullptr; }

 private:
  // The user's own, such as one that would filter the step's GPUs a second time.
  [[nodiscard]] Strings stray_variables(const Environment& wanted) const {
    Strings names = overruling_variables(wanted);
    std::erase_if(names, [&](const std::string& name) {
      return wanted.contains(name) || !environment_.contains(name);
    });
    return names;
  }

  Environment environment_;
};

}  // namespace

std::unique_ptr<Runtime> make_host_runtime(const Environment& environment) {
  return std::make_unique<Host>(environment);
}

}  // namespace molrun
