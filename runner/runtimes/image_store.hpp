// The interface of a container engine that keeps its own images.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::runtimes {

// The image store of an engine such as Podman or Docker. Slow operations are returned as commands, for the
// caller to run and log.
class ImageStore {
 public:
  virtual ~ImageStore() = default;

  // Lets the engine keep images in a store of molrun's, and not in the user's usual one, if they start faster
  // there. That is safe when the run names no image that the user has built or pulled by hand.
  virtual void allow_own_store() = 0;

  // The store's folder; empty until `find` has been called.
  [[nodiscard]] virtual fs::path folder() const = 0;

  // Whether the store is on a machine's scratch disk, since the usual one is on the network.
  [[nodiscard]] virtual bool is_on_scratch() const { return false; }

  // A hint on how to move the store to another disk.
  [[nodiscard]] virtual std::string how_to_move() const = 0;

  // Both return the image's id if the store has it. `peek` starts no program, and so may miss the image.
  [[nodiscard]] virtual std::optional<std::string> peek(const std::string& reference) const = 0;
  [[nodiscard]] virtual std::optional<std::string> find(const std::string& reference) = 0;

  [[nodiscard]] virtual Command pull(const std::string& reference, bool plain_http) const = 0;
  [[nodiscard]] virtual Command build(const fs::path& containerfile, const Environment& arguments,
                                      bool may_pull, const std::string& as) const = 0;

  // A subcommand that is the same in all engines, such as tag, save or rmi.
  [[nodiscard]] virtual Command command(const Strings& arguments) const = 0;

  // Whether the command would leave large files behind if it were stopped.
  [[nodiscard]] virtual bool must_finish(const Command& /*command*/) const { return false; }

  // Finds options with which a container of this image starts, or fails with the fix.
  virtual void make_startable(const std::string& reference) = 0;

  // Whether each user has a separate store, so that sharing an image takes a copy in the site's store.
  [[nodiscard]] virtual bool is_per_user() const { return false; }

  // Lending shares one unpacked image among all users. This is the extension of the folder that holds such an
  // image; empty for an engine that never lends.
  [[nodiscard]] virtual std::string lent_extension() const { return ""; }

  // A warning if this machine lacks something for lending; otherwise empty.
  [[nodiscard]] virtual std::string why_cannot_lend() const { return ""; }

  // The commands that unpack the image in `tar` into `folder`, which exists. `work` is on a local disk.
  [[nodiscard]] virtual std::vector<Command> lend(const fs::path& /*tar*/, const fs::path& /*work*/,
                                                  const fs::path& /*folder*/) const {
    return {};
  }

  // Switches to the one image that another user has lent in this folder. Does nothing if that is not
  // possible.
  virtual void borrow(const fs::path& /*folder*/, const std::string& /*id*/) {}
};

}  // namespace molrun::runtimes
