#include "runtimes/podman.hpp"

#include <unistd.h>

#include "runtimes/podman_remedies.hpp"
#include "runtimes/podman_state.hpp"
#include "support/console.hpp"
#include "support/excerpt.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

// --mount takes a line of CSV, which unlike --volume can spell any path.
std::string mount_option(const Mount& mount) {
  const auto field = [](const std::string& text) {
    if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
    return '"' + replace_all(text, "\"", "\"\"") + '"';
  };
  return "--mount=type=bind," + field("src=" + mount.source.string()) + "," +
         field("dst=" + mount.target.string()) + (mount.read_only ? ",ro" : "");
}

// The codes of Podman's own failures, though a program may use them too.
bool failed_to_start(int exit_code) { return exit_code >= 125 && exit_code <= 127; }

class Podman final : public Runtime, public ImageStore {
 public:
  Podman(Environment environment)
      : environment_(std::move(environment)),

        state_(recall_podman(environment_)) {}

  [[nodiscard]] Command wrap(const Launch& launch) const override {
    // --init, because a program that is pid 1 ignores SIGTERM. No log driver, because molrun keeps the log.
    // Podman's warnings would end up in the step's log, among its results.
    Strings run{"--log-level=error", "run", "--rm", "--init", "--name=" + launch.name, "--pull=never",
                "--log-driver=none"};
    // Rootless, the container's root is the user; any other user would leave files that nobody can delete.
    // Relabelling for SELinux would change shared storage for everyone, so labels are off instead.
    append(run, {"--user=0:0", "--security-opt=label=disable", "--entrypoint="});
    run.emplace_back(launch.network ? "--network=host" : "--network=none");
    if (launch.interactive) run.emplace_back("--interactive");
    if (launch.terminal) run.emplace_back("--tty");
    append(run, options(&Remedy::build_and_run));
    append(run, options(&Remedy::run_only));
    for (const Mount& mount : launch.mounts) run.push_back(mount_option(mount));
    run.push_back("--workdir=" + launch.directory.string());
    for (const auto& [name, value] : launch.command.env) run.push_back(join({"--env", name, value}, "="));
    run.push_back(launch.image);
    append(run, launch.command.argv);
    return podman(run);
  }

  [[nodiscard]] Strings discard(const std::string& name) const override {
    return podman({"rm", "--force", "--ignore", name}).argv;
  }

  // tar, for one, keeps an archive's owners when it runs as root. Inside `podman unshare`, 0 is the user.
  [[nodiscard]] Strings reclaim(const fs::path& folder) const override {
    if (::geteuid() == 0) return {};
    return podman({"unshare", "find", folder, "!", "-uid", "0", "-exec", "chown", "--no-dereference", "0:0",
                   "{}", "+"})
        .argv;
  }

  void require_started(const std::string& program, int exit_code, const std::string& output) const override {
    if (contains(output, "failed to exec pid1")) {
      fail(Fault::work, "the image cannot start '" + program + "'",
           "check the program's name; molrun exec IMAGE opens a shell to look around in");
    }
    if (failed_to_start(exit_code) && output.starts_with("Error: ")) {
      fail(Fault::machine, "Podman could not start its container", podman_fix(output));
    }
  }

  [[nodiscard]] std::vector<Problem> problems(const Launch& /*launch*/) const override {
    if (find_program("podman", variable(environment_, "PATH"))) return {};
    return {{.message = "Podman is not installed",
             .hint = "sudo apt install podman catatonit uidmap; or run without a container: --runtime host"}};
  }

  [[nodiscard]] Strings notes() const override {
    Strings notes;
    for (const Remedy& remedy : applied_remedies()) notes.push_back(remedy.reason);
    if (uses_own_store()) {
      notes.push_back("Podman's store copies an image at every start (vfs), so molrun keeps its images in " +
                      own_store().string());
    }
    if (!state_.proven) {
      notes.emplace_back("Podman is yet to be tried here; its options may change on the first run");
    }
    return notes;
  }

  [[nodiscard]] ImageStore* images() override { return this; }

  void allow_own_store() override { own_store_allowed_ = true; }

  [[nodiscard]] std::optional<std::string> peek(const std::string& reference) const override {
    if (uses_own_store()) return indexed_image(own_store(), "overlay", reference);
    return indexed_image(state_.store, state_.driver, reference);
  }

  [[nodiscard]] std::optional<std::string> find(const std::string& reference) override {
    if (state_.driver.empty()) inspect_store();
    if (auto id = peek(reference)) return id;
    const Output found = capture(podman({"image", "inspect", "--format={{.Id}}", reference}));
    if (found.exit_code != 0) return std::nullopt;
    return "sha256:" + std::string(trim(found.out));
  }

  [[nodiscard]] Command pull(const std::string& reference, bool plain_http) const override {
    return podman(plain_http ? Strings{"pull", "--tls-verify=false", reference} : Strings{"pull", reference});
  }

  [[nodiscard]] Command tag(const std::string& reference, const std::string& as) const override {
    return podman({"tag", reference, as});
  }

  [[nodiscard]] Command import_tar(const fs::path& tar, const std::string& as) const override {
    return podman({"import", tar, as});
  }

  [[nodiscard]] Command build(const fs::path& containerfile, const std::string& base, bool may_pull,
                              const std::string& as) const override {
    Strings build{"build", "--layers=false", "--network=host", "--tag=" + as,
                  "--file=" + containerfile.string()};
    if (!base.empty()) build.push_back("--build-arg=BASE=" + base);
    if (!may_pull) build.emplace_back("--pull-never");
    append(build, options(&Remedy::build_and_run));
    build.push_back(containerfile.parent_path());
    return podman(build);
  }

  void make_startable(const std::string& reference) override {
    while (!state_.proven) {
      const std::string name = "molrun-trial-" + random_hex(8);
      const Output trial =
          capture(wrap({.command = {{"true"}}, .name = name, .image = reference, .directory = "/"}));
      if (trial.exit_code > 1) {  // 1 is from an image without `true`
        capture({discard(name)});
        apply_remedy("start a container", trial.err);
      } else {
        state_.proven = true;
        remember_podman(environment_, state_);
        for (const std::string& note : notes()) say(note);
      }
    }
  }

  [[nodiscard]] std::string known_fix(const std::string& output) const override { return podman_fix(output); }

 private:
  [[nodiscard]] std::vector<Remedy> applied_remedies() const {
    std::vector<Remedy> remedies = podman_remedies(environment_);
    std::erase_if(remedies, [&](const Remedy& remedy) {
      return !remedy.foreseen && !is_one_of(remedy.name, state_.remedies);
    });
    return remedies;
  }

  [[nodiscard]] Strings options(Strings Remedy::*kind) const {
    Strings all;
    for (const Remedy& remedy : applied_remedies()) append(all, remedy.*kind);
    return all;
  }

  [[nodiscard]] Command podman(const Strings& arguments) const {
    Strings argv = options(&Remedy::prefix);
    argv.emplace_back("podman");
    append(argv, options(&Remedy::global));
    if (uses_own_store()) append(argv, own_store_options());
    append(argv, arguments);
    return {argv};
  }

  // The user's own images stay where the user put them, however slow that is.
  [[nodiscard]] bool uses_own_store() const { return own_store_allowed_ && state_.own_store_is_faster; }
  [[nodiscard]] fs::path own_store() const { return user_places(environment_).data / "podman"; }
  [[nodiscard]] Strings own_store_options() const {
    return {"--root=" + own_store().string(), "--storage-driver=overlay"};
  }

  void inspect_store() {
    const Strings info{"info", "--format={{.Store.GraphDriverName}}\n{{.Store.GraphRoot}}"};
    Output answer;
    while ((answer = capture(podman(info))).exit_code != 0) apply_remedy("open its store", answer.err);
    const Strings lines = split(answer.out, '\n');
    state_.driver = lines.at(0);
    state_.store = lines.at(1);
    if (state_.driver == "vfs") {
      Strings trial = own_store_options();
      append(trial, info);
      state_.own_store_is_faster = capture(podman(trial)).exit_code == 0;
    }
  }

  // Adds the first unused remedy that fits the complaint, or else gives up.
  void apply_remedy(const std::string& attempt, const std::string& complaint) {
    throw_if_stopped();
    const Strings applied = names_of(applied_remedies());
    for (const Remedy& remedy : podman_remedies(environment_)) {
      if (is_one_of(remedy.name, applied) || !shows_symptom(complaint, remedy.symptoms)) continue;
      state_.remedies.push_back(remedy.name);
      return;
    }
    const std::string fix = podman_fix(complaint);
    fail(Fault::machine, "Podman cannot " + attempt,
         fix.empty() ? "show this to the machine's administrator; --runtime host runs without a container"
                     : fix,
         excerpt_of(complaint));
  }

  Environment environment_;
  bool own_store_allowed_ = false;
  PodmanState state_;
};

}  // namespace

std::unique_ptr<Runtime> make_podman_runtime(const Environment& environment) {
  return std::make_unique<Podman>(environment);
}

}  // namespace molrun
