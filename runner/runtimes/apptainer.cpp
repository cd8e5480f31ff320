// Apptainer, which starts from a .sif file.
#include <unistd.h>

#include "runtimes/engine.hpp"
#include "runtimes/inside.hpp"

namespace molrun::runtimes {
namespace {

class SifFormat final : public ImageFormat {
 public:
  [[nodiscard]] std::string extension() const override { return ".sif"; }

  [[nodiscard]] std::optional<std::string> foreign_file_warning(const fs::path& file) const override {
    if (file.extension() != ".sqsh") return std::nullopt;
    return "Apptainer does not set the variables of " + file.string() + ", such as its PATH";
  }

  [[nodiscard]] Command pull(const ImageSource& image, const fs::path& file) const override {
    Command command = build(file, "docker://" + image.reference, image.work);
    if (image.plain_http) command.argv.insert(command.argv.end() - 2, "--no-https");
    return command;
  }

  [[nodiscard]] std::vector<Command> pull_unpacked(const ImageSource& image,
                                                   const fs::path& root) const override {
    return {pull(image, root)};
  }

  [[nodiscard]] std::optional<Command> convert_archive(const fs::path& tar, const fs::path& file,
                                                       const fs::path& work) const override {
    return build(file, "docker-archive:" + tar.string(), work);
  }

  void complete_root(const ImagePathResolver& in_image, const Strings& variables) const override {
    std::string lines;
    for (const std::string& setting : variables) lines += "export " + shell_quote(setting) + "\n";
    write_file(in_image(".singularity.d/env/10-image.sh"), lines);
  }

  void prepend_to_path(const ImagePathResolver& in_image, const std::string& folder) const override {
    write_file(in_image(".singularity.d/env/91-conda.sh"), "export PATH=" + folder + ":$PATH\n");
  }

  [[nodiscard]] Command pack(const fs::path& root, const fs::path& file,
                             const fs::path& work) const override {
    return build(file, root, work);
  }

 private:
  // Writes a .sif file, or a folder if `target` has another name. Apptainer's cache would keep every layer a
  // second time, in the home folder.
  static Command build(const fs::path& target, const std::string& source, const fs::path& work) {
    return {{"apptainer", "build", "--disable-cache", "--tmpdir=" + work.string(),
             target.extension() == ".sif" ? "--sandbox=false" : "--sandbox", target, source}};
  }
};

const SifFormat sif_format;

class Apptainer final : public Runtime {
 public:
  explicit Apptainer(Environment environment) : environment_(std::move(environment)) {}

  // Not --rocm, which puts the host's libraries into an image that has its own.
  [[nodiscard]] Command wrap(const Launch& launch) const override {
    Strings argv = srun_if_parallel(launch);
    for (const std::string& name : launch.secrets) {
      append(argv, {"sh", "-c", replace_all(R"(export APPTAINERENV_#="$#"; exec "$@")", "#", name), "sh"});
    }
    append(argv, {"apptainer", "--silent", "exec", "--no-eval", "--no-mount=home,cwd", "--pwd=/"});
    // Ranks find each other through the variables that srun sets.
    if (!is_parallel(launch.spread)) argv.emplace_back("--cleanenv");
    if (::geteuid() == 0) argv.emplace_back("--userns");  // a machine may deny root the loop devices
    if (!has_fuse()) argv.emplace_back("--unsquash");
    if (!launch.gpus.empty() && launch.gpus.front().vendor == host::Vendor::nvidia) argv.emplace_back("--nv");
    for (const catalog::Mount& mount : outermost_first(launch.mounts)) argv.push_back(mount_option(mount));
    argv.push_back(launch.image);
    append(argv, inside_container(launch));
    return {argv};
  }

  void require_started(const std::string& program, int exit_code, const std::string& output) const override {
    require_started_inside("Apptainer", {"FATAL:", "ERROR  :"}, program, exit_code, output);
  }

  [[nodiscard]] std::vector<Problem> problems(const Launch& /*launch*/) const override {
    if (has_program(environment_, "apptainer")) return {};
    return {{"Apptainer is not installed",
             "load its module, install it from conda-forge, or choose another --runtime"}};
  }

  [[nodiscard]] Strings notes() const override {
    return has_fuse()
               ? Strings{}
               : Strings{"/dev/fuse is closed to this user, so Apptainer unpacks the image for each step"};
  }

 private:
  static bool has_fuse() { return ::access("/dev/fuse", R_OK | W_OK) == 0; }

  Environment environment_;
};

}  // namespace

RuntimeKind apptainer_runtime() {
  return {.make = construct_runtime<Apptainer>, .image_format = &sif_format};
}

}  // namespace molrun::runtimes
