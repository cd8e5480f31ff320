#include "store/root_folder.hpp"

#include "store/conda.hpp"
#include "store/images.hpp"

namespace molrun::store {

bool can_assemble(const ImageChain& chain) {
  const bool adds_packages = chain.size() == 2 && chain.front().image.is_base_with_packages;
  return (chain.size() == 1 || adds_packages) && !chain.back().image.reference.empty();
}

void RootFolder::extract(const fs::path& tar, const Strings& variables) {
  make_folders(root_);
  run("unpack", {{"tar", "--extract", "--preserve-permissions", "--no-same-owner", "--anchored",
                  "--exclude=dev/*", "--exclude=./dev/*", "--file", tar, "--directory", root_}});
  run("unpack", {{"chmod", "-R", "u+rwX", root_}});
  format_.complete_root([&](const fs::path& path) { return inside(path); }, variables);
}

void RootFolder::assemble(const ImageChain& chain) {
  const catalog::Image& base = chain.back().image;
  if (const auto problem = why_unobtainable(base, environment_)) throw Error(Fault::machine, *problem);
  const fs::path tar = work_ / "root.tar";
  const auto pull_base = [&] { return pull(base.reference); };
  if (!pull_or_bootstrap(base, pull_base, tar, environment_, tools_, -1)) extract(tar, {});
  if (chain.size() == 1) return;

  const fs::path prefix = inside(fs::path(conda_prefix).relative_path());
  make_folders(prefix.parent_path());
  install_conda_packages(chain.front().image, prefix, environment_, tools_, -1);
  format_.prepend_to_path([&](const fs::path& path) { return inside(path); },
                          std::string(conda_prefix) + "/bin");
}

void RootFolder::pack(const fs::path& file) { run("pack", format_.pack(root_, file, work_)); }

bool RootFolder::pull(const std::string& reference) {
  const std::vector<Command> commands =
      format_.pull_unpacked({reference, is_on_loopback(reference), work_, environment_}, root_);
  if (tools_.run("pulling " + reference, commands.front()) != 0) return false;
  for (std::size_t i = 1; i < commands.size(); ++i) run("unpack", commands[i]);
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

}  // namespace molrun::store
