// Podman, as root or rootless.
#include <unistd.h>

#include "host/devices.hpp"
#include "host/file_systems.hpp"
#include "host/scratch.hpp"
#include "runtimes/engine.hpp"
#include "runtimes/podman_lending.hpp"
#include "runtimes/podman_remedies.hpp"
#include "runtimes/podman_state.hpp"
#include "support/console.hpp"
#include "support/excerpt.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun::runtimes {
namespace {

class Podman final : public Runtime, public ImageStore {
 public:
  explicit Podman(Environment environment)
      : environment_(std::move(environment)),
        remedies_(podman_remedies(environment_)),
        state_(recall_podman(environment_)) {}

  [[nodiscard]] Command wrap(const Launch& wanted) const override {
    Launch launch = wanted;
    // Rootless, the container's root is the user; any other user would leave files that nobody can delete.
    Strings own{"--user=0:0"};
    const host::Devices devices = host::devices_of(launch.gpus, launch.root);
    if (::geteuid() == 0) {
      for (const unsigned group : devices.groups) own.push_back("--group-add=" + std::to_string(group));
    } else if (devices.needs_own_groups) {
      own.emplace_back("--group-add=keep-groups");  // a number would name one of the container's own groups
    }
    if (limits_processes()) own.emplace_back("--pids-limit=-1");
    append(own, options(&Remedy::build_and_run));
    append(own, options(&Remedy::run_only));
    Strings run{"--log-level=error"};  // its warnings would end up in the step's log, among the results
    if (borrowed_) launch.image = borrowed_->id;  // its name there may be another tag's
    append(run, run_arguments(launch, own));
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
    require_container_started("Podman", program, exit_code, output);
  }

  [[nodiscard]] std::vector<Problem> problems(const Launch& launch) const override {
    const std::string path = variable(environment_, "PATH");
    if (!find_program("podman", path)) {
      return {{.message = "Podman is not installed",
               .hint = "sudo apt install podman catatonit uidmap; or choose another runtime: --runtime "
                       "docker or host"}};
    }
    const bool has_crun = find_program("crun", path) && !is_one_of("runc", names_of(applied_remedies()));
    if (::geteuid() != 0 && !has_crun && host::devices_of(launch.gpus, launch.root).needs_own_groups) {
      return {{.message =
                   "this user reaches the GPUs through a group, which rootless Podman keeps only with crun",
               .hint = "install crun, which needs cgroups version 2; or choose another runtime: --runtime "
                       "docker or host"}};
    }
    return container_problems(launch);
  }

  [[nodiscard]] Strings notes() const override {
    Strings notes;
    for (const Remedy& remedy : applied_remedies()) notes.push_back(remedy.reason);
    if (borrowed_) {
      notes.push_back("Podman starts the image from " + borrowed_->folder.string() + ", without a copy");
    } else if (uses_own_store() && state_.needs_scratch) {
      notes.push_back("Podman's store cannot be on network storage, so molrun keeps its images in " +
                      own_store().string());
    } else if (uses_own_store()) {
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

  [[nodiscard]] std::string how_to_move() const override {
    if (uses_own_store() && state_.needs_scratch) return "point MOLRUN_SCRATCH at a large local disk";
    return "set graphroot in ~/.config/containers/storage.conf to a large local disk";
  }

  // Stopped, Podman would leave the image in its temporary folder.
  [[nodiscard]] bool must_finish(const Command& command) const override {
    return is_one_of("podman", command.argv);
  }

  [[nodiscard]] bool is_on_scratch() const override { return uses_own_store() && state_.needs_scratch; }

  [[nodiscard]] bool is_per_user() const override { return true; }

  [[nodiscard]] std::string lent_extension() const override { return ".podman"; }

  [[nodiscard]] std::string why_cannot_lend() const override {
    return can_lend(environment_) ? ""
                                  : "without fuse-overlayfs, each user of Podman loads a copy of the image";
  }

  [[nodiscard]] std::vector<Command> lend(const fs::path& tar, const fs::path& work,
                                          const fs::path& folder) const override {
    return lending_commands(*this, tar, work, folder, environment_);
  }

  void borrow(const fs::path& folder, const std::string& id) override {
    borrowed_ = borrow_image(folder, id, environment_);
  }

  [[nodiscard]] fs::path folder() const override { return uses_own_store() ? own_store() : state_.store; }

  [[nodiscard]] std::optional<std::string> peek(const std::string& reference) const override {
    if (borrowed_) return borrowed_->id;
    if (uses_own_store()) return indexed_image(own_store(), "overlay", reference);
    return indexed_image(state_.store, state_.driver, reference);
  }

  [[nodiscard]] std::optional<std::string> find(const std::string& reference) override {
    if (state_.driver.empty() && !borrowed_) inspect_store();
    if (borrowed_ ? borrowed_->is_on_scratch : state_.needs_scratch) make_scratch_stores(environment_);
    if (auto id = peek(reference)) return id;
    const Output found = capture(podman({"image", "inspect", "--format={{.Id}}", reference}));
    if (found.exit_code == 0) return "sha256:" + std::string(trim(found.out));
    // An image that the user does not have yet cannot go into a store on the network.
    return state_.needs_scratch && !std::exchange(own_store_allowed_, true) ? find(reference) : std::nullopt;
  }

  [[nodiscard]] Command pull(const std::string& reference, bool plain_http) const override {
    return podman(plain_http ? Strings{"pull", "--tls-verify=false", reference} : Strings{"pull", reference});
  }

  [[nodiscard]] Command command(const Strings& arguments) const override { return podman(arguments); }

  [[nodiscard]] Command build(const fs::path& containerfile, const Environment& arguments, bool may_pull,
                              const std::string& as) const override {
    Strings build{"build", "--layers=false", "--network=host", "--tag=" + as,
                  "--file=" + containerfile.string()};
    for (const auto& [name, value] : arguments) build.push_back(join({"--build-arg", name, value}, "="));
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
        if (!try_remedy("start a container", trial.err)) give_up("start a container", trial.err);
      } else {
        state_.proven = true;
        remember_podman(environment_, state_);
        for (const std::string& note : notes()) say(note);
      }
    }
  }

 private:
  [[nodiscard]] std::vector<Remedy> applied_remedies() const {
    std::vector<Remedy> remedies = remedies_;
    std::erase_if(remedies, [&](const Remedy& remedy) {
      return !remedy.foreseen && !is_one_of(remedy.name, state_.remedies);
    });
    return remedies;
  }

  // By default to 2,048 processes and threads, which a node with 256 CPUs exceeds. Rootless under cgroups
  // version 1 there is no limit, and the option would put a warning in the step's log.
  [[nodiscard]] bool limits_processes() const {
    return (::geteuid() == 0 || is_present("/sys/fs/cgroup/cgroup.controllers")) &&
           !is_one_of("pids", state_.remedies) && !is_one_of("no-cgroups", state_.remedies);
  }

  [[nodiscard]] Strings options(Strings Remedy::*kind) const {
    Strings all;
    for (const Remedy& remedy : applied_remedies()) append(all, remedy.*kind);
    return all;
  }

  [[nodiscard]] Command podman(const Strings& arguments) const {
    Strings argv = options(&Remedy::prefix);
    // Podman 3.4 opens the default store even with --root, and gives up if that is on the network.
    if (borrowed_ ? borrowed_->is_on_scratch : is_on_scratch()) {
      append(argv, {"env", "XDG_DATA_HOME=" + host::own_scratch_folder(environment_).string()});
    }
    argv.emplace_back("podman");
    append(argv, options(&Remedy::global));
    if (borrowed_ || uses_own_store()) append(argv, borrowed_ ? borrowed_->options : own_store_options());
    append(argv, arguments);
    return {argv};
  }

  // The user's own images stay where the user put them, however slow that is.
  [[nodiscard]] bool uses_own_store() const {
    return own_store_allowed_ && (state_.own_store_is_faster || state_.needs_scratch);
  }

  [[nodiscard]] fs::path own_store() const {
    return (state_.needs_scratch ? host::own_scratch_folder(environment_) : user_places(environment_).data) /
           "podman";
  }

  [[nodiscard]] Strings own_store_options() const {
    Strings own = state_.needs_scratch ? scratch_store_options("podman", environment_)
                                       : Strings{"--root=" + own_store().string()};
    own.emplace_back("--storage-driver=overlay");
    return own;
  }

  void inspect_store() {
    const Strings info{"info", "--format={{.Store.GraphDriverName}}\n{{.Store.GraphRoot}}"};
    const auto is_remote = [](const fs::path& folder) {
      return host::is_on_network(host::file_system_of(folder, "/"));
    };
    const fs::path in_home = xdg_folder(environment_, "XDG_DATA_HOME", ".local/share") / "containers/storage";
    Output answer;
    while ((answer = capture(podman(info))).exit_code != 0 && try_remedy("open its store", answer.err)) {
    }
    if (answer.exit_code != 0 && (::geteuid() == 0 || !is_remote(in_home))) {
      give_up("open its store", answer.err);
    }
    const Strings lines = answer.exit_code == 0 ? split(answer.out, '\n') : Strings{"overlay", in_home};
    state_.driver = lines.at(0);
    state_.store = lines.at(1);
    state_.needs_scratch = is_remote(state_.store) || (state_.driver == "vfs" && is_remote(own_store()));
    if (state_.driver == "vfs" && !state_.needs_scratch) {
      Strings trial = own_store_options();
      append(trial, info);
      state_.own_store_is_faster = capture(podman(trial)).exit_code == 0;
    }
    if (state_.proven) remember_podman(environment_, state_);  // with a borrowed image, which needs no store
  }

  // Adds the first unused remedy that fits the complaint, and returns whether there was one.
  bool try_remedy(const std::string& attempt, const std::string& complaint) {
    throw_if_stopped();
    const Strings applied = names_of(applied_remedies());
    const auto found = std::ranges::find_if(remedies_, [&](const Remedy& remedy) {
      return !is_one_of(remedy.name, applied) && shows_symptom(complaint, remedy.symptoms);
    });
    if (found == remedies_.end()) return false;
    log_detail("Podman cannot " + attempt + ", so molrun tries again: " + found->reason);
    state_.remedies.push_back(found->name);
    return true;
  }

  [[noreturn]] static void give_up(const std::string& attempt, const std::string& complaint) {
    fail(Fault::machine, "Podman cannot " + attempt,
         "show this to the machine's administrator; --runtime host runs without a container",
         excerpt_of(complaint));
  }

  Environment environment_;
  std::vector<Remedy> remedies_;  // all that are possible here
  bool own_store_allowed_ = false;
  std::optional<BorrowedImage> borrowed_;
  PodmanState state_;
};

}  // namespace

RuntimeKind podman_runtime() {
  return {.make = construct_runtime<Podman>, .builds_images = true, .stops_at_logout = true};
}

}  // namespace molrun::runtimes
