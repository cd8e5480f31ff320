// A runtime turns a command into the command that runs it in a container, or without one.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/site.hpp"
#include "host/gpus.hpp"
#include "support/command.hpp"
#include "support/error.hpp"

namespace molrun {

// Every process of a step has this variable. Its value is the name of the step's container.
inline constexpr const char* step_variable = "MOLRUN_STEP";

// How srun starts a command's copies.
struct RankLayout {
  int nodes = 1;
  int ranks = 1;             // on each node
  int cpus = 0;              // of each node, for its ranks to share
  std::string mpi = "none";  // empty for the cluster's default
};

inline bool is_parallel(const RankLayout& spread) { return spread.nodes * spread.ranks > 1; }

struct Launch {
  Command command;
  std::string name;      // of the container
  std::string image;     // a reference, or a file
  std::string unpacked;  // the name of the run's own copy of it, for a runtime that makes one
  fs::path directory;
  std::vector<Mount> mounts;
  std::vector<Gpu> gpus;  // it sees no others
  std::vector<int> cpus;  // to pin it to, if any
  fs::path root = "/";    // where dev/ and opt/ are
  HostSetup setup;        // for where there is no image
  Strings secrets;        // variables that are passed on by name, so that no command shows their values
  RankLayout spread;
  bool network = false;
  bool interactive = false;  // reads molrun's stdin
  bool terminal = false;
};

// Where Podman or Docker keeps images. The long jobs are returned as commands, for the caller to run and log.
class ImageStore {
 public:
  virtual ~ImageStore() = default;

  // Says that molrun provides the images itself, so they may be kept wherever they start fastest.
  virtual void allow_own_store() = 0;

  // From now on it has only this image, and starts it from another user's folder, without a copy. Where it
  // cannot, nothing changes.
  virtual void borrow(const fs::path& /*folder*/, const std::string& /*id*/) {}

  // Where it keeps them; empty until `find` has been called.
  [[nodiscard]] virtual fs::path folder() const = 0;

  // The image's id, if that can be told without starting a program.
  [[nodiscard]] virtual std::optional<std::string> peek(const std::string& reference) const = 0;
  [[nodiscard]] virtual std::optional<std::string> find(const std::string& reference) = 0;

  [[nodiscard]] virtual Command pull(const std::string& reference, bool plain_http) const = 0;
  [[nodiscard]] virtual Command build(const fs::path& containerfile, const Environment& arguments,
                                      bool may_pull, const std::string& as) const = 0;

  // For what the two spell alike, such as tag, save and rmi.
  [[nodiscard]] virtual Command command(const Strings& arguments) const = 0;

  // Finds options with which a container of this image starts, or fails with the fix.
  virtual void make_startable(const std::string& reference) = 0;
};

class Runtime {
 public:
  virtual ~Runtime() = default;

  [[nodiscard]] virtual Command wrap(const Launch& launch) const = 0;

  // Removes what a launch left behind if it ended abruptly. Empty if nothing can be left.
  [[nodiscard]] virtual Strings discard(const std::string& /*name*/) const { return {}; }

  // Gives the user back the files below `folder` that a container made another's. Empty if none can be.
  [[nodiscard]] virtual Strings reclaim(const fs::path& /*folder*/) const { return {}; }

  // Fails if this ending, with `output` last, shows that the program never started.
  virtual void require_started(const std::string& program, int exit_code,
                               const std::string& output) const = 0;

  // What this machine lacks for the launch.
  [[nodiscard]] virtual std::vector<Problem> problems(const Launch& launch) const = 0;

  // Whether a step gets its devices even where the user may not open them.
  [[nodiscard]] virtual bool opens_any_device() const { return false; }

  // How it differs from its default set-up here, and why.
  [[nodiscard]] virtual Strings notes() const { return {}; }

  // Null unless it keeps its images itself.
  [[nodiscard]] virtual ImageStore* images() { return nullptr; }

  // ".sqsh" or ".sif" if it starts from an image's file.
  [[nodiscard]] virtual std::string image_extension() const { return ""; }

  // What to run before a run's first step and after its last. The launch is spread over all its nodes.
  [[nodiscard]] virtual std::vector<Command> unpack(const Launch& /*launch*/) const { return {}; }
  [[nodiscard]] virtual std::vector<Command> clear(const Launch& /*launch*/) const { return {}; }

  [[nodiscard]] virtual bool uses_srun(const Launch& launch) const { return is_parallel(launch.spread); }
};

inline bool uses_images(Runtime& runtime) {
  return runtime.images() != nullptr || !runtime.image_extension().empty();
}

inline Strings runtime_names() { return {"podman", "docker", "apptainer", "enroot", "pyxis", "host"}; }

bool is_installed_runtime(const std::string& name, const Environment& environment);

std::unique_ptr<Runtime> make_runtime(const std::string& name, const Environment& environment);

}  // namespace molrun
