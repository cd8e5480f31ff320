#include "execution/foreground.hpp"

#include <unistd.h>

#include <algorithm>

#include "execution/stopping.hpp"
#include "plan/plan.hpp"
#include "store/images.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

Launch launch_of(const Errand& errand) {
  const fs::path here = fs::current_path();
  const Strings shell{"sh", "-c", "command -v bash >/dev/null && exec bash; exec sh"};
  Launch launch{.command = {errand.argv.empty() ? shell : errand.argv, errand.request.env},
                .name = "molrun-exec-" + random_hex(8),
                .directory = here,
                .mounts = errand.request.binds,
                .network = errand.network,
                .interactive = true,
                .terminal = ::isatty(STDIN_FILENO) == 1 && ::isatty(STDOUT_FILENO) == 1};
  launch.command.env[step_variable] = launch.name;
  // A system folder of the host's would hide the image's own.
  const bool is_system =
      is_one_of(here.string(), {"/", "/bin", "/etc", "/lib", "/usr", "/usr/bin", "/usr/lib"});
  const auto is_here = [&](const Mount& mount) { return mount.target == here; };
  if (!is_system && std::ranges::none_of(launch.mounts, is_here)) launch.mounts.push_back({here, here});
  return launch;
}

// The terminal sends its own keys to the command too, which may have a use for them.
bool is_from_keyboard(int signal) {
  return (signal == SIGINT || signal == SIGQUIT) && ::tcgetpgrp(STDERR_FILENO) == ::getpgrp();
}

}  // namespace

ErrandResult run_in_foreground(const Errand& errand, const World& world) {
  const auto [runtime, image] = choose_software(errand.request, world);
  Launch launch = launch_of(errand);
  for (const auto& problems : {missing_resources(errand.request, {}), runtime->problems(launch)}) {
    if (!problems.empty()) throw Error(Fault::machine, problems.front());
  }
  hold_signals();
  if (ImageStore* store = runtime->images()) {
    launch.image = image.front().reference;
    provide_image(image, *store, world.environment, user_places(world.environment).cache / "images/exec.log");
  }

  const Command command = runtime->wrap(launch);
  Process process(command, {.out = errand.out, .interactive = true});
  while (!process.poll()) {
    const int signal = wait_for_signal(std::chrono::hours(1));
    if (signal == 0 || is_from_keyboard(signal)) continue;
    stop_step(
        {.mark = launch.name, .grace_seconds = default_grace_seconds}, [&] { return !process.poll(); },
        signal == SIGHUP ? SIGTERM : signal);
  }
  if (const Strings discard = runtime->discard(launch.name); process.wait() > 128 && !discard.empty()) {
    capture({discard});
  }
  return {command, process.wait()};
}

}  // namespace molrun
