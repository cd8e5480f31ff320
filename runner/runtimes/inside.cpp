#include "runtimes/inside.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "host/cores.hpp"
#include "host/visibility.hpp"

namespace molrun::runtimes {
namespace {

// A container ends with its first process, and so does a task of srun. If the command is a shell that a
// signal ends at once, the program below it would be killed in the middle of its checkpoint.
constexpr const char* run_and_linger =
    R"(trap : TERM; (export MOLRUN_STEP="$0"; exec "$@"); code=$?; trap '' TERM; )"
    R"(while [ $code -gt 128 ] && grep -qszx "MOLRUN_STEP=$0" /proc/[0-9]*/environ; do sleep 0.2; done)";

// Other nodes may have been given other GPUs than this one, and there Slurm's variables tell which.
std::string choose_gpus(const Launch& launch) {
  Strings line{"unset " + join(host::overruling_variables(launch.command.env), " ") + ";", "export"};
  for (const auto& [name, value] : host::showing_only(launch.gpus)) {
    const bool is_slurms =
        launch.spread.nodes > 1 && !value.empty() && is_one_of(name, host::visibility_variables());
    line.push_back(name + "=" + (is_slurms ? "\"${given:-" + value + "}\"" : shell_quote(value)));
  }
  return join(line, " ");
}

Strings shell_around(const Launch& launch, const std::string& shell, const Strings& setup,
                     const Environment& env, bool lingers) {
  Strings script;
  if (launch.spread.nodes > 1) script.emplace_back("given=${ROCR_VISIBLE_DEVICES:-$CUDA_VISIBLE_DEVICES}");
  // In a function, a sourced script does not take the step's arguments for its own.
  if (!setup.empty()) {
    script.push_back(fmt::format("set_up() {{ {}; }}; set_up || {{ echo '{}' >&2; exit {}; }}",
                                 join(setup, " && "), setup_complaint, setup_failed));
  }
  script.push_back(choose_gpus(launch));
  for (const auto& [name, value] : env) {
    if (name != step_variable) script.back() += " " + name + "=" + shell_quote(value);
  }
  script.emplace_back(lingers ? run_and_linger : R"(exec "$@")");
  if (is_parallel(launch.spread)) {
    script.push_back("[ ! -e " + shell_quote(stop_notice(launch.name).string()) + " ] || code=0");
  }
  if (lingers) script.emplace_back("exit $code");

  Strings argv{shell, "-c", join(script, "; "), launch.name};
  if (!launch.cpus.empty()) append(argv, {"taskset", "-c", host::format_ranges(launch.cpus)});
  append(argv, launch.command.argv);
  return argv;
}

}  // namespace

Strings inside_container(const Launch& launch, const Strings& leaked) {
  // The user's own home folder is not there, and programs want one.
  Environment env = launch.command.env;
  const std::string home = env.emplace("HOME", fmt::format("/tmp/molrun-home-{}", ::geteuid())).first->second;
  Strings setup{"cd " + shell_quote(launch.directory.string()),
                "{ mkdir -p -m 700 " + shell_quote(home) + " || true; }"};
  if (!leaked.empty()) setup.push_back("unset " + join(leaked, " "));
  return shell_around(launch, "/bin/sh", setup, env, true);
}

Strings on_host(const Launch& launch, const Strings& setup) {
  // A module may have changed them. Search paths stay, since extending those is what it is for.
  Environment env = launch.command.env;
  std::erase_if(env, [&](const auto& entry) { return setup.empty() || entry.first.ends_with("PATH"); });
  return shell_around(launch, setup.empty() ? "sh" : "bash", setup, env, is_parallel(launch.spread));
}

Strings srun_for(const Launch& launch) {
  const RankLayout& spread = launch.spread;
  // molrun shares out the job's resources itself, so Slurm need not keep its steps apart.
  Strings argv = spread.srun;
  append(argv, {"--overlap", "--quiet", "--job-name=" + launch.name, fmt::format("--nodes={}", spread.nodes),
                fmt::format("--ntasks={}", spread.nodes * spread.ranks),
                fmt::format("--ntasks-per-node={}", spread.ranks),
                fmt::format("--cpus-per-task={}", std::max(1, spread.cpus / spread.ranks))});
  if (is_parallel(spread)) append(argv, {"--kill-on-bad-exit=1", "--distribution=block"});
  if (!spread.mpi.empty()) argv.push_back("--mpi=" + spread.mpi);
  if (launch.terminal) argv.emplace_back("--pty");
  return argv;
}

Strings srun_if_parallel(const Launch& launch) {
  return is_parallel(launch.spread) ? srun_for(launch) : Strings{};
}

Launch on_each_node(Launch launch, const Strings& argv) {
  launch.command = {argv};
  launch.spread = {.nodes = launch.spread.nodes, .cpus = launch.spread.cpus, .srun = launch.spread.srun};
  launch.terminal = false;
  return launch;
}

std::vector<catalog::Mount> outermost_first(std::vector<catalog::Mount> mounts) {
  std::ranges::stable_sort(mounts, {}, &catalog::Mount::target);
  return mounts;
}

void require_started_inside(const std::string& runtime, const Strings& complaints, const std::string& program,
                            int exit_code, const std::string& output) {
  const bool is_missing =
      contains(output, "exec: " + program + ":") || contains(output, "failed to execute " + program);
  if (is_missing && (exit_code == 126 || exit_code == 127)) {
    fail(Fault::work, "the image cannot start '" + program + "'",
         "check the program's name; molrun exec IMAGE opens a shell to look around in");
  }
  if (contains(output, setup_complaint) ||
      std::ranges::any_of(complaints, [&](const std::string& start) { return output.starts_with(start); })) {
    fail(Fault::machine, runtime + " could not start its container");
  }
}

}  // namespace molrun::runtimes
