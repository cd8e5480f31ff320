// Docker, or any service on this machine that its client can talk to.
#include <fmt/core.h>
#include <unistd.h>

#include "host/devices.hpp"
#include "host/processes.hpp"
#include "runtimes/engine.hpp"
#include "support/excerpt.hpp"
#include "support/process.hpp"

namespace molrun::runtimes {
namespace {

class Docker final : public Runtime, public ImageStore {
 public:
  explicit Docker(Environment environment) : environment_(std::move(environment)) {}

  [[nodiscard]] Command wrap(const Launch& launch) const override {
    // The image does not know this user, and programs look for a name and a home.
    Launch known = launch;
    known.command.env.insert({{"HOME", "/tmp"}, {"USER", host::user_name(::geteuid())}});
    return docker(run_arguments(known, identity(launch)));
  }

  [[nodiscard]] Strings discard(const std::string& name) const override {
    return docker({"rm", "--force", name}).argv;
  }

  void require_started(const std::string& program, int exit_code, const std::string& output) const override {
    require_container_started("Docker", program, exit_code, output);
  }

  [[nodiscard]] std::vector<Problem> problems(const Launch& launch) const override {
    if (!find_program("docker", variable(environment_, "PATH"))) {
      return {{"Docker is not installed",
               "ask an administrator for it, or choose another runtime: --runtime podman or host"}};
    }
    if (const std::string host = variable(environment_, "DOCKER_HOST");
        !host.empty() && !host.starts_with("unix://")) {
      return {{"DOCKER_HOST is " + host + ", but a run's files and GPUs are on this machine",
               "unset it, or give it a unix:// socket"}};
    }
    return container_problems(launch);
  }

  [[nodiscard]] bool opens_any_device() const override { return true; }

  [[nodiscard]] ImageStore* images() override { return this; }

  void allow_own_store() override {}

  [[nodiscard]] fs::path folder() const override { return folder_; }

  [[nodiscard]] std::string how_to_move() const override {
    return "an administrator sets data-root in /etc/docker/daemon.json to a large local disk";
  }

  [[nodiscard]] std::optional<std::string> peek(const std::string& /*reference*/) const override {
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> find(const std::string& reference) override {
    if (!security_) inspect_daemon();
    const Output found = capture(docker({"image", "inspect", "--format={{.Id}}", reference}));
    return found.exit_code == 0 ? std::optional(std::string(trim(found.out))) : std::nullopt;
  }

  // Docker allows plain HTTP on loopback by itself.
  [[nodiscard]] Command pull(const std::string& reference, bool /*plain_http*/) const override {
    return docker({"pull", reference});
  }

  [[nodiscard]] Command command(const Strings& arguments) const override { return docker(arguments); }

  [[nodiscard]] Command build(const fs::path& containerfile, const Environment& arguments, bool may_pull,
                              const std::string& as) const override {
    if (!may_pull && !arguments.contains("BASE")) {
      fail(Fault::machine,
           "MOLRUN_OFFLINE is set, and Docker cannot be kept from pulling what " + containerfile.string() +
               " starts from",
           "give the image a 'base', or unset MOLRUN_OFFLINE");
    }
    Strings build{"build", "--force-rm", "--network=host", "--tag=" + as, "--file=" + containerfile.string()};
    for (const auto& [name, value] : arguments) build.push_back(join({"--build-arg", name, value}, "="));
    build.push_back(containerfile.parent_path());
    return docker(build);
  }

  // A daemon that answers needs no options tried on it.
  void make_startable(const std::string& /*reference*/) override {}

 private:
  static Command docker(const Strings& arguments) {
    Strings argv{"docker"};
    append(argv, arguments);
    return {argv};
  }

  // The step runs as the user, so that what it writes is the user's, and it reads what the user's groups may.
  [[nodiscard]] Strings identity(const Launch& launch) const {
    const std::string security = security_.value_or("");
    if (contains(security, "name=rootless")) return {"--user=0:0"};
    Strings options{fmt::format("--user={}:{}", ::geteuid(), ::getegid())};
    if (contains(security, "name=userns")) options.emplace_back("--userns=host");
    std::set<unsigned> groups = host::devices_of(launch.gpus, launch.root).groups;
    for (const unsigned group : host::supplementary_groups()) groups.insert(group);
    for (const unsigned group : groups) options.push_back(fmt::format("--group-add={}", group));
    return options;
  }

  void inspect_daemon() {
    const Output info = capture(docker({"info", "--format={{.DockerRootDir}}\n{{.SecurityOptions}}"}));
    // Some versions of the client exit with 0 whatever became of the question.
    if (info.exit_code != 0 || info.out.starts_with('\n')) {
      fail(Fault::machine, "Docker's daemon does not answer",
           "show this to the machine's administrator, or choose another runtime: --runtime podman or host",
           excerpt_of(info.err));
    }
    folder_ = split(info.out, '\n').front();
    security_ = info.out;
  }

  Environment environment_;
  fs::path folder_;
  std::optional<std::string> security_;  // what the daemon says of how it maps users
};

}  // namespace

RuntimeKind docker_runtime() { return {.make = construct_runtime<Docker>, .builds_images = true}; }

}  // namespace molrun::runtimes
