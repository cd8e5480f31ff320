// Lending an image: one user keeps it unpacked in the shared store, and all users of Podman start it from
// there, as an "additional image store". fuse-overlayfs makes that user's files appear as root's in each
// container.
#pragma once

#include "runtimes/runtime.hpp"

namespace molrun::runtimes {

// Whether fuse-overlayfs is installed.
bool can_lend(const Environment& environment);

// See ImageStore::lend.
std::vector<Command> lending_commands(const ImageStore& podman, const fs::path& tar, const fs::path& work,
                                      const fs::path& folder, const Environment& environment);

// A container image that another user has unpacked in shared storage, and that Podman starts from there
// without a copy.
struct BorrowedImage {
  fs::path folder;
  std::string id;
  Strings options;             // the global options that make Podman use that folder
  bool is_on_scratch = false;  // where its containers are, since the home folder is on the network
};

// Nothing if this user cannot use fuse-overlayfs.
std::optional<BorrowedImage> borrow_image(const fs::path& folder, const std::string& id,
                                          const Environment& environment);

}  // namespace molrun::runtimes
