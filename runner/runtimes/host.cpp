#include "runtimes/host.hpp"

namespace molrun {
namespace {

class Host final : public Runtime {
 public:
  explicit Host(std::string search_path) : search_path_(std::move(search_path)) {}

  [[nodiscard]] Command wrap(const Launch& launch) const override {
    for (const Mount& mount : launch.mounts) {
      if (mount.source == mount.target) continue;
      fail(Fault::usage,
           "without a container, " + mount.source.string() + " cannot appear as " + mount.target.string(),
           "bind it at its own path, or choose a runtime with containers");
    }
    return launch.command;
  }

  [[nodiscard]] Strings discard(const std::string& /*name*/) const override { return {}; }

  [[nodiscard]] Strings reclaim(const fs::path& /*folder*/) const override { return {}; }

  void require_started(const std::string& /*program*/, int /*exit_code*/,
                       const std::string& /*output*/) const override {}

  [[nodiscard]] std::vector<Problem> problems(const Launch& launch) const override {
    const std::string& program = launch.command.argv.at(0);
    const Environment& env = launch.command.env;
    // A program given by its path may be one that an earlier step makes.
    if (contains(program, "/") ||
        find_program(program, env.contains("PATH") ? env.at("PATH") : search_path_)) {
      return {};
    }
    return {{.message = "'" + program + "' is not installed, or not on PATH",
             .hint = "install it or load its module; or leave out --runtime host to use a container"}};
  }

  [[nodiscard]] Strings notes() const override { return {}; }

  [[nodiscard]] ImageStore* images() override { return nullptr; }

 private:
  std::string search_path_;
};

}  // namespace

std::unique_ptr<Runtime> make_host_runtime(const Environment& environment) {
  return std::make_unique<Host>(variable(environment, "PATH"));
}

}  // namespace molrun
