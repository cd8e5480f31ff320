// A runtime turns a command into the command that runs it in a container, or without one.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtimes/image_format.hpp"
#include "runtimes/image_store.hpp"
#include "runtimes/launch.hpp"
#include "support/error.hpp"

namespace molrun::runtimes {

class Runtime;  // defined below

// A container runtime's entry in the list of runtimes: how to create it, and its properties that are the same
// on every machine. Other layers ask for these properties, and never compare a runtime's name.
struct RuntimeKind {
  std::string name;  // as in --runtime; the list fills it in
  std::unique_ptr<Runtime> (*make)(const Environment&) = nullptr;
  bool (*detect)(const Environment&) =
      nullptr;  // whether it is installed; by default, whether its name is on PATH
  const ImageFormat* image_format = nullptr;  // null unless it starts from an image's file
  bool has_containers = true;
  bool builds_images = false;    // it has an ImageStore, and can build images for runtimes that have none
  bool needs_slurm = false;      // it starts only inside an allocation
  bool stops_at_logout = false;  // systemd ends its containers at the user's last logout
  std::string inside_step;       // the runtime that a molrun inside a step has to use, if not this one
};

// The interface of a way to run commands, such as Podman, Apptainer or the bare host. It only builds command
// lines; the caller runs them.
class Runtime {
 public:
  virtual ~Runtime() = default;

  [[nodiscard]] const RuntimeKind& kind() const { return *kind_; }

  // The command that carries out the launch.
  [[nodiscard]] virtual Command wrap(const Launch& launch) const = 0;

  // The command that removes a container that was killed. Empty if this runtime leaves none behind.
  [[nodiscard]] virtual Strings discard(const std::string& /*name*/) const { return {}; }

  // The command that makes the user the owner again of all files below `folder`. Empty if a container cannot
  // change a file's owner.
  [[nodiscard]] virtual Strings reclaim(const fs::path& /*folder*/) const { return {}; }

  // Fails if the exit code and the end of the output show that the program never started.
  virtual void require_started(const std::string& program, int exit_code,
                               const std::string& output) const = 0;

  // What this machine lacks for the launch.
  [[nodiscard]] virtual std::vector<Problem> problems(const Launch& launch) const = 0;

  // Whether a step gets its devices even where the user may not open them.
  [[nodiscard]] virtual bool opens_any_device() const { return false; }

  // For the plan: how molrun departs from the runtime's default set-up on this machine, and why.
  [[nodiscard]] virtual Strings notes() const { return {}; }

  // Null unless the runtime has an image store.
  [[nodiscard]] virtual ImageStore* images() { return nullptr; }

  // The extension of the image files that the runtime starts from; empty if it uses none.
  [[nodiscard]] std::string image_extension() const {
    return kind_->image_format != nullptr ? kind_->image_format->extension() : "";
  }

  // The commands that unpack the image before a run's first step, and that remove it after the last. The
  // launch covers all the run's nodes.
  [[nodiscard]] virtual std::vector<Command> unpack(const Launch& /*launch*/) const { return {}; }
  [[nodiscard]] virtual std::vector<Command> clear(const Launch& /*launch*/) const { return {}; }

  [[nodiscard]] bool uses_srun(const Launch& launch) const {
    return kind_->needs_slurm || is_parallel(launch.spread);
  }

 private:
  friend std::unique_ptr<Runtime> make_runtime(const std::string& name, const Environment& environment);

  const RuntimeKind* kind_ = nullptr;
};

// The value of RuntimeKind::make for a class that is constructed from the environment.
template <typename Implementation>
std::unique_ptr<Runtime> construct_runtime(const Environment& environment) {
  return std::make_unique<Implementation>(environment);
}

inline bool uses_images(const Runtime& runtime) { return runtime.kind().has_containers; }

const std::vector<RuntimeKind>& runtime_kinds();

// Both fail, with a suggestion, if there is no runtime of this name.
const RuntimeKind& runtime_kind(const std::string& name);
std::unique_ptr<Runtime> make_runtime(const std::string& name, const Environment& environment);

// The name of the runtime that runs programs directly on the host.
const std::string& containerless_runtime();

bool is_installed_runtime(const std::string& name, const Environment& environment);

// Null if no runtime starts from files with this extension.
const ImageFormat* find_image_format(const std::string& extension);

// Fails, and names the runtimes that can, unless this one can start the file. Returns a warning, or "".
std::string check_image_file(const RuntimeKind& runtime, const fs::path& file);

}  // namespace molrun::runtimes
