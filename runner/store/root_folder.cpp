#include "store/root_folder.hpp"

#include "store/conda.hpp"
#include "store/image_download.hpp"
#include "store/images.hpp"

namespace molrun::store {

namespace {

// Moves the files of a layer onto those of the layers below. It follows no link.
void overlay(const fs::path& layer, const fs::path& below) {
  const std::string whiteout = ".wh.";  // the file of that name is deleted
  const auto is_folder = [](const fs::path& path) { return fs::is_directory(fs::symlink_status(path)); };
  if (!is_folder(below) || fs::remove(layer / ".wh..wh..opq")) remove_tree(below);
  make_folders(below);
  fs::permissions(below, fs::status(layer).permissions());
  for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(layer), {})) {
    const std::string name = entry.filename();
    if (name.starts_with(whiteout)) {
      const std::string deleted = name.substr(whiteout.size());
      if (!is_one_of(deleted, {"", ".", ".."})) remove_tree(below / deleted);
    } else if (is_folder(entry)) {
      overlay(entry, below / name);
    } else {
      remove_tree(below / name);
      fs::rename(entry, below / name);
    }
  }
}

}  // namespace

bool can_assemble(const ImageChain& chain) {
  const bool adds_packages = chain.size() == 2 && chain.front().image.is_base_with_packages;
  return (chain.size() == 1 || adds_packages) && !chain.back().image.reference.empty();
}

void RootFolder::unpack(const fs::path& archive, const fs::path& folder) {
  make_folders(folder);
  run("unpack",
      {{"tar", "--extract", "--preserve-permissions", "--no-same-owner", "--delay-directory-restore",
        "--anchored", "--exclude=dev/*", "--exclude=./dev/*", "--file", archive, "--directory", folder}});
  run("unpack", {{"chmod", "-R", "u+rwX", folder}});
}

void RootFolder::extract(const fs::path& tar, const Strings& variables) {
  unpack(tar, root_);
  format_.complete_root([&](const fs::path& path) { return inside(path); }, variables);
}

void RootFolder::get_base(const StoredImage& base) {
  if (const auto download = read_download(base)) {
    for (const fs::path& layer : download->layers) {
      unpack(layer, work_ / "layer");
      overlay(work_ / "layer", root_);
      remove_tree(work_ / "layer");
    }
    return format_.complete_root([&](const fs::path& path) { return inside(path); }, download->variables);
  }
  if (!base.download.empty()) return extract(downloaded_root(base), {});
  if (const auto problem = why_unobtainable(base.image, environment_)) throw PullFailure(*problem);
  const fs::path tar = work_ / "root.tar";
  const auto pull_base = [&] { return pull(base.image.reference); };
  if (!pull_or_bootstrap(base.image, pull_base, tar, environment_, tools_, -1)) extract(tar, {});
}

void RootFolder::assemble(const ImageChain& chain) {
  get_base(chain.back());
  if (chain.size() == 1) return;

  const fs::path prefix = inside(fs::path(conda_prefix).relative_path());
  make_folders(prefix.parent_path());
  install_conda_packages(chain.front(), prefix, environment_, tools_, -1);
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
    tools_.fail_to(action + " the image", "point MOLRUN_SCRATCH at a local disk with enough space");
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
