#include "runtimes/podman_lending.hpp"

#include <unistd.h>

#include "host/file_systems.hpp"
#include "host/machine.hpp"
#include "runtimes/podman_state.hpp"
#include "support/places.hpp"

namespace molrun::runtimes {
namespace {

std::optional<fs::path> find_mounter(const Environment& environment) {
  return find_program("fuse-overlayfs", variable(environment, "PATH"));
}

// With that program, a file that a layer deletes is marked by a plain file, which any file system can hold.
Strings overlay_options(const fs::path& root, const Environment& environment) {
  return {"--root=" + root.string(), "--storage-driver=overlay", "--storage-opt=overlay.skip_mount_home=true",
          "--storage-opt=overlay.mount_program=" + find_mounter(environment).value().string()};
}

}  // namespace

bool can_lend(const Environment& environment) { return find_mounter(environment).has_value(); }

std::vector<Command> lending_commands(const ImageStore& podman, const fs::path& tar, const fs::path& work,
                                      const fs::path& folder, const Environment& environment) {
  const fs::path root = work / "store";
  const auto on_parts = [&](Strings before, const Strings& after) {
    for (const char* part : {"overlay", "overlay-images", "overlay-layers"}) before.push_back(root / part);
    append(before, after);
    return before;
  };
  Strings load = overlay_options(root, environment);
  append(load, {"load", "--input", tar});
  std::vector<Command> commands{{{"mkdir", "--mode=700", root}}, podman.command(load)};
  if (::geteuid() != 0) commands.push_back(podman.command(on_parts({"unshare", "chown", "-Rh", "0:0"}, {})));
  // Others will reach these files from the host, so no device, set-id bit or capability may stay.
  for (const Strings& argv :
       {on_parts({"chmod", "-R", "u+w,a+rX,go-w,ug-s"}, {}), on_parts({"find"}, {"-type", "b,c", "-delete"}),
        on_parts({"cp", "-R", "--preserve=links,timestamps"}, {folder})}) {
    commands.push_back({argv});
  }
  return commands;
}

std::optional<BorrowedImage> borrow_image(const fs::path& folder, const std::string& id,
                                          const Environment& environment) {
  const fs::path store = fs::canonical(folder);
  // For the containers. Hosts may share a home folder.
  const fs::path root = user_places(environment).cache / ("podman-" + host::host_name()) / store.stem();
  if (!find_mounter(environment) || ::access("/dev/fuse", R_OK | W_OK) != 0 ||
      (store.string() + root.string()).find_first_of(",:") != std::string::npos) {
    return std::nullopt;
  }
  Strings options = overlay_options(root, environment);
  const bool is_on_scratch = host::is_on_network(host::file_system_of(root, "/"));
  if (is_on_scratch) {
    options.erase(options.begin());
    append(options, scratch_store_options("podman-" + store.stem().string().substr(0, 19), environment));
  }
  append(options, {"--storage-opt=overlay.imagestore=" + store.string(),
                   "--storage-opt=overlay.mountopt=squash_to_root"});
  return BorrowedImage{folder, id, options, is_on_scratch};
}

}  // namespace molrun::runtimes
