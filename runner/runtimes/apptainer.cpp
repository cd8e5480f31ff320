#include "runtimes/apptainer.hpp"

#include <unistd.h>

#include "runtimes/engine.hpp"
#include "runtimes/inside.hpp"

namespace molrun {
namespace {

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
    if (!launch.gpus.empty() && launch.gpus.front().vendor == Vendor::nvidia) argv.emplace_back("--nv");
    for (const Mount& mount : outermost_first(launch.mounts)) argv.push_back(mount_option(mount));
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

  [[nodiscard]] std::string image_extension() const override { return ".sif"; }

 private:
  static bool has_fuse() { return ::access("/dev/fuse", R_OK | W_OK) == 0; }

  Environment environment_;
};

}  // namespace

std::unique_ptr<Runtime> make_apptainer_runtime(const Environment& environment) {
  return std::make_unique<Apptainer>(environment);
}

}  // namespace molrun
