// Pyxis, the plugin with which Slurm's srun starts Enroot.
#include "host/scratch.hpp"
#include "host/slurm.hpp"
#include "runtimes/enroot.hpp"
#include "runtimes/inside.hpp"
#include "support/pattern.hpp"
#include "support/process.hpp"

namespace molrun::runtimes {
namespace {

// Pyxis splits its option at commas and colons, and writes the rest between a shell's double quotes.
std::string spell(const fs::path& path) {
  if (const std::size_t at = path.string().find_first_of(",:\"$`\\\t\r\n"); at != std::string::npos) {
    fail(Fault::usage,
         "Pyxis cannot bind " + path.string() + ", which has " + shell_quote(path.string().substr(at, 1)) +
             " in it",
         "rename it, or use --runtime enroot, which can");
  }
  return path;
}

bool has_pyxis(const Environment& environment) {
  return host::has_slurm(environment) && contains(capture({{"srun", "--help"}}).out, "--container-image");
}

// Pyxis hides the job's ENROOT_*_PATH from Enroot, which then takes its folders from the site's enroot.conf.
// That file's values, and its defaults, are made from these.
Environment folder_variables(const Environment& environment) {
  const fs::path own = host::own_scratch_folder(environment);
  Environment variables{{"XDG_DATA_HOME", own}, {"XDG_CACHE_HOME", own / "cache"}};
  for (const char* name : {"USER", "LOGNAME", "TMPDIR"}) {
    if (environment.contains(name)) variables[name] = environment.at(name);
  }
  return variables;
}

class Pyxis final : public Runtime {
 public:
  explicit Pyxis(Environment environment) : environment_(std::move(environment)) {}

  [[nodiscard]] Command wrap(const Launch& launch) const override {
    Command command{srun_for(launch), variables_for(launch)};
    Strings mounts;
    for (const catalog::Mount& mount : outermost_first(launch.mounts)) {
      mounts.push_back(spell(mount.source) + ":" + spell(mount.target) + (mount.read_only ? ":ro" : ""));
    }
    Strings exported = keys_of(command.env);
    append(exported, launch.secrets);
    // The name makes it unpack the image once a job. Only the exported variables reach the container, and
    // only those in --container-env win over the image's.
    append(command.argv, {"--export=HOME," + join(exported, ","), "--container-image=" + launch.image,
                          "--container-name=" + launch.unpacked, "--container-mounts=" + join(mounts, ","),
                          "--container-workdir=/",
                          "--container-env=NVIDIA_VISIBLE_DEVICES,ROCR_VISIBLE_DEVICES,CUDA_VISIBLE_DEVICES",
                          "--container-readonly", "--no-container-entrypoint", "--no-container-mount-home",
                          "--no-container-remap-root"});
    if (launch.spread.nodes == 1 && environment_.contains("SLURMD_NODENAME")) {
      command.argv.push_back("--nodelist=" +
                             environment_.at("SLURMD_NODENAME"));  // whose GPUs molrun has seen
    }
    append(command.argv, inside_container(launch, {"XDG_DATA_HOME", "XDG_CACHE_HOME", "TMPDIR"}));
    return command;
  }

  // Or steps that start together would each begin to.
  [[nodiscard]] std::vector<Command> unpack(const Launch& launch) const override {
    const Launch everywhere = on_each_node(launch, {"true"});
    Launch here = everywhere;
    here.spread.nodes = 1;
    return launch.spread.nodes == 1 ? std::vector{wrap(here)} : std::vector{wrap(here), wrap(everywhere)};
  }

  [[nodiscard]] std::vector<Command> clear(const Launch& launch) const override {
    Environment variables = variables_for(launch);
    for (const std::string& name : enroot_paths) variables[name] = "";  // as under Pyxis
    return remove_unpacked(launch, "pyxis_" + launch.unpacked, variables);
  }

  void require_started(const std::string& program, int exit_code, const std::string& output) const override {
    require_started_inside("Pyxis", {"srun: unrecognized option"}, program, exit_code, output);
    // Depending on its release, Slurm starts the line with "slurmstepd: ", with nothing, or with the time.
    if (Pattern(R"(\A.*error: pyxis: |error: spank: required plugin \S*pyxis\S*: \w*init)",
                Pattern::Use::match)
            .matches(output)) {
      fail(Fault::machine, "Pyxis could not start its container");
    }
  }

  [[nodiscard]] std::vector<Problem> problems(const Launch& launch) const override {
    std::ignore = wrap(launch);
    if (!is_installed_) is_installed_ = has_pyxis(environment_);
    if (*is_installed_) return {};
    return {
        {"there is no srun with Pyxis here", "log in to a cluster that has it, or choose another --runtime"}};
  }

 private:
  [[nodiscard]] Environment variables_for(const Launch& launch) const {
    Environment variables = enroot_variables(launch, environment_);
    variables.merge(folder_variables(environment_));
    variables.emplace("XDG_RUNTIME_DIR", variable(environment_, "XDG_RUNTIME_DIR"));
    return variables;
  }

  Environment environment_;
  mutable std::optional<bool> is_installed_;
};

}  // namespace

RuntimeKind pyxis_runtime() {
  return {.make = construct_runtime<Pyxis>,
          .detect = has_pyxis,
          .image_format = &squashfs_format(),
          .needs_slurm = true,
          .inside_step = "enroot"};
}

}  // namespace molrun::runtimes
