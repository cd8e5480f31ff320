#include "runtimes/enroot.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "host/scratch.hpp"
#include "runtimes/inside.hpp"
#include "support/places.hpp"

namespace molrun::runtimes {
namespace {

std::string fstab_field(const fs::path& path) {
  std::string field;
  for (const char letter : path.string()) {
    field += contains(" \t\n\\", {&letter, 1}) ? fmt::format("\\{:03o}", static_cast<int>(letter))
                                               : std::string(1, letter);
  }
  return field;
}

// By default Enroot unpacks images in the home folder. The user's own choices stay.
Environment with_paths(const Launch& launch, const Environment& environment) {
  Environment variables = enroot_variables(launch, environment);
  if (!host::needs_scratch(xdg_folder(environment, "XDG_DATA_HOME", ".local/share"), environment)) {
    return variables;
  }
  const fs::path own = host::own_scratch_folder(environment);
  // Enroot creates all but the last, and the last with them.
  const Strings folders{own / "enroot", own / "enroot-cache", own / "enroot-run", own};
  for (std::size_t i = 0; i < folders.size(); ++i) {
    if (variable(environment, enroot_paths[i]).empty()) variables[enroot_paths[i]] = folders[i];
  }
  return variables;
}

std::vector<Command> here_then_elsewhere(const Launch& launch, const Strings& argv,
                                         const Environment& variables) {
  std::vector<Command> commands{{argv, variables}};
  if (launch.spread.nodes == 1) return commands;
  commands.push_back({srun_for(on_each_node(launch, argv)), commands.front().env});
  append(commands.back().argv, argv);
  return commands;
}

class SquashfsFormat final : public ImageFormat {
 public:
  [[nodiscard]] std::string extension() const override { return ".sqsh"; }

  [[nodiscard]] Command pull(const ImageSource& image, const fs::path& file) const override {
    // Before 4.0, Enroot takes a registry only with # after it.
    std::string uri = image.reference.substr(image.reference.starts_with("docker.io/") ? 10 : 0);
    if (const std::size_t slash = uri.find('/');
        slash != std::string::npos && uri.find_first_of(".:") < slash) {
      uri[slash] = '#';
    }
    Command command{{"enroot", "import", "--output", file, "docker://" + uri},
                    enroot_variables({}, image.environment)};
    for (const std::string& name : enroot_paths) command.env[name] = image.work;
    command.env["ENROOT_SQUASH_OPTIONS"] =
        "-comp lzo -noD -exit-on-error -mem " + std::string(squashfs_memory);
    if (image.plain_http) command.env["ENROOT_ALLOW_HTTP"] = "y";
    return command;
  }

  [[nodiscard]] std::vector<Command> pull_unpacked(const ImageSource& image,
                                                   const fs::path& root) const override {
    const fs::path file = image.work / "base.sqsh";
    return {pull(image, file), Command{{"unsquashfs", "-no-progress", "-no-xattrs", "-dest", root, file}}};
  }

  void complete_root(const ImagePathResolver& in_image, const Strings& variables) const override {
    write_file(in_image(variables_file), default_path + join(variables, "\n") + "\n");
    write_file(in_image("etc/fstab"), "");
  }

  void prepend_to_path(const ImagePathResolver& in_image, const std::string& folder) const override {
    const fs::path file = in_image(variables_file);
    const std::string lines = std::string("\n") + default_path + read_file(file);
    write_file(file, replace_all(lines, "\nPATH=", "\nPATH=" + folder + ":").substr(1));
  }

  [[nodiscard]] Command pack(const fs::path& root, const fs::path& file,
                             const fs::path& /*work*/) const override {
    // LZO's default algorithm takes a hundred times as long, for a file that is a quarter smaller.
    return {{"mksquashfs", root, file, "-all-root", "-no-progress", "-no-xattrs", "-comp", "lzo",
             "-Xalgorithm", "lzo1x_1", "-mem", squashfs_memory}};
  }

 private:
  // By default mksquashfs takes a quarter of the machine's memory, which is more than a job may have.
  static constexpr const char* squashfs_memory = "1G";
  // Enroot takes an image's variables from this file. The last value counts, so a default goes first.
  static constexpr const char* variables_file = "etc/environment";
  static constexpr const char* default_path =
      "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n";
};

// Enroot could start straight from the file, through FUSE. But that is often closed to users, and its helpers
// would be stopped along with the step, before the checkpoint is written.
class Enroot final : public Runtime {
 public:
  explicit Enroot(Environment environment) : environment_(std::move(environment)) {}

  [[nodiscard]] Command wrap(const Launch& launch) const override {
    Command command{srun_if_parallel(launch), with_paths(launch, environment_)};
    Strings fstab;
    for (const catalog::Mount& mount : outermost_first(launch.mounts)) {
      fstab.push_back(join({fstab_field(mount.source), fstab_field(mount.target), "none",
                            mount.read_only ? "x-create=auto,rbind,ro" : "x-create=auto,rbind"},
                           " "));
    }
    command.env["MOLRUN_MOUNTS"] = join(fstab, "\n");
    if (is_parallel(launch.spread)) command.env["MOLRUN_RANKS"] = "several";
    append(command.argv, {"enroot", "start", "--conf", installed_folder() / "libexec/enroot.sh"});
    for (const std::string& name : launch.secrets) append(command.argv, {"--env", name});
    command.argv.push_back(launch.unpacked);
    append(command.argv, inside_container(launch));
    return command;
  }

  [[nodiscard]] std::vector<Command> unpack(const Launch& launch) const override {
    std::vector<Command> commands =
        here_then_elsewhere(launch,
                            {"sh", "-c", R"(enroot list | grep -qx "$0" || enroot create --name "$0" "$1")",
                             launch.unpacked, launch.image},
                            with_paths(launch, environment_));
    commands.front().argv = {"enroot", "create", "--force", "--name", launch.unpacked, launch.image};
    return commands;
  }

  [[nodiscard]] std::vector<Command> clear(const Launch& launch) const override {
    return remove_unpacked(launch, launch.unpacked, with_paths(launch, environment_));
  }

  void require_started(const std::string& program, int exit_code, const std::string& output) const override {
    require_started_inside("Enroot", {"[ERROR] ", "enroot-"}, program, exit_code, output);
  }

  [[nodiscard]] std::vector<Problem> problems(const Launch& /*launch*/) const override {
    if (has_program(environment_, "enroot")) return {};
    return {{"Enroot is not installed", "ask an administrator for it, or choose another --runtime"}};
  }

 private:
  Environment environment_;
};

}  // namespace

const ImageFormat& squashfs_format() {
  static const SquashfsFormat format;
  return format;
}

Environment enroot_variables(const Launch& launch, const Environment& environment) {
  const bool has_nvidia = !launch.gpus.empty() && launch.gpus.front().vendor == host::Vendor::nvidia;
  // A login shell would reset the image's PATH. Images set NVIDIA's variable, for which Enroot needs NVIDIA's
  // tools.
  Environment variables{{"NVIDIA_VISIBLE_DEVICES", has_nvidia ? "all" : "void"}};
  for (const char* option : {"LOGIN_SHELL", "MOUNT_HOME", "REMAP_ROOT", "RESTRICT_DEV", "ROOTFS_WRITABLE"}) {
    variables[std::string("ENROOT_") + option] = "n";
  }
  // A batch job has no runtime folder.
  if (::access(variable(environment, "XDG_RUNTIME_DIR").c_str(), W_OK) != 0) {
    variables["XDG_RUNTIME_DIR"] = fmt::format("/tmp/molrun-run-{}", ::geteuid());
  }
  return variables;
}

std::vector<Command> remove_unpacked(const Launch& launch, const std::string& name,
                                     const Environment& variables) {
  return here_then_elsewhere(launch, {"sh", "-c", R"(enroot remove --force "$0" || true)", name}, variables);
}

RuntimeKind enroot_runtime() {
  return {.make = construct_runtime<Enroot>, .image_format = &squashfs_format()};
}

}  // namespace molrun::runtimes
