#include "store/root_folder.hpp"

#include "runtimes/enroot.hpp"
#include "store/conda.hpp"
#include "store/images.hpp"

namespace molrun {
namespace {

// For an image that sets none.
const std::string usual_path = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n";

}  // namespace

bool can_assemble(const ImageChain& chain) {
  const bool adds_packages = chain.size() == 2 && chain.front().image.is_base_with_packages;
  return (chain.size() == 1 || adds_packages) && !chain.back().image.reference.empty();
}

Command pull_command(const std::string& reference, const std::string& extension, const fs::path& target,
                     const fs::path& work, const Environment& environment) {
  const bool is_local = is_on_loopback(reference);
  if (extension == ".sif") {
    Command command = apptainer_build(target, "docker://" + reference, work);
    if (is_local) command.argv.insert(command.argv.end() - 2, "--no-https");
    return command;
  }
  // Before 4.0, Enroot takes a registry only with # after it.
  std::string uri = reference.starts_with("docker.io/") ? reference.substr(10) : reference;
  if (const std::size_t slash = uri.find('/');
      slash != std::string::npos && uri.find_first_of(".:") < slash) {
    uri[slash] = '#';
  }
  Command command{{"enroot", "import", "--output", target, "docker://" + uri},
                  enroot_variables({}, environment)};
  command.env["ENROOT_CACHE_PATH"] = work;
  if (is_local) command.env["ENROOT_ALLOW_HTTP"] = "y";
  return command;
}

Command apptainer_build(const fs::path& target, const std::string& source, const fs::path& work) {
  // Its cache would keep every layer a second time, in the home folder.
  return {{"apptainer", "build", "--disable-cache", "--tmpdir=" + work.string(),
           target.extension() == ".sif" ? "--sandbox=false" : "--sandbox", target, source}};
}

void RootFolder::extract(const fs::path& tar, const Strings& variables) {
  make_folders(root_);
  run("unpack", {{"tar", "--extract", "--preserve-permissions", "--no-same-owner", "--anchored",
                  "--exclude=dev/*", "--exclude=./dev/*", "--file", tar, "--directory", root_}});
  run("unpack", {{"chmod", "-R", "u+rwX", root_}});
  // Enroot takes the variables from this file, and the last value counts.
  write_file(inside("etc/environment"), usual_path + join(variables, "\n") + "\n");
  write_file(inside("etc/fstab"), "");
}

void RootFolder::assemble(const ImageChain& chain) {
  const Image& base = chain.back().image;
  if (const auto problem = why_unobtainable(base, environment_)) throw Error(Fault::machine, *problem);
  const fs::path tar = work_ / "root.tar";
  const auto pull_base = [&] { return pull(base.reference); };
  if (!pull_or_bootstrap(base, pull_base, tar, environment_, tools_, -1)) extract(tar, {});
  if (chain.size() == 1) return;

  const fs::path prefix = inside(fs::path(conda_prefix).relative_path());
  make_folders(prefix.parent_path());
  install_conda_packages(chain.front().image, prefix, environment_, tools_, -1);
  const std::string first_on_path = "PATH=" + std::string(conda_prefix) + "/bin:";
  if (extension_ == ".sif") {
    return write_file(inside(".singularity.d/env/91-conda.sh"), "export " + first_on_path + "$PATH\n");
  }
  const fs::path variables = inside("etc/environment");
  write_file(
      variables,
      replace_all("\n" + usual_path + read_file(variables), "\nPATH=", "\n" + first_on_path).substr(1));
}

void RootFolder::pack(const fs::path& file) {
  run("pack", extension_ == ".sif" ? apptainer_build(file, root_, work_)
                                   : Command{{"mksquashfs", root_, file, "-all-root", "-no-progress",
                                              "-no-xattrs", "-comp", "lzo"}});
}

bool RootFolder::pull(const std::string& reference) {
  const fs::path target = extension_ == ".sif" ? root_ : work_ / "base.sqsh";
  if (tools_.run("pulling " + reference, pull_command(reference, extension_, target, work_, environment_)) !=
      0) {
    return false;
  }
  if (target != root_) run("unpack", {{"unsquashfs", "-no-progress", "-no-xattrs", "-dest", root_, target}});
  run("unpack", {{"chmod", "-R", "u+rwX", root_}});
  return true;
}

void RootFolder::run(const std::string& action, const Command& command) {
  if (tools_.run(action + "ing the image", command) != 0) {
    tools_.fail_to(action + " the image", "check that TMPDIR is on a local disk with enough space");
  }
}

// A link in the image must not lead molrun to the host's files.
fs::path RootFolder::inside(const fs::path& path) const {
  if (!is_within(fs::weakly_canonical(root_ / path), fs::canonical(root_))) {
    fail(Fault::usage, "in the image, /" + path.string() + " is reached through a link", "use another image");
  }
  return root_ / path;
}

}  // namespace molrun
