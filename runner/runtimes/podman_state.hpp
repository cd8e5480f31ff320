// What is known of Podman without starting it, which takes 40 ms a time.
#pragma once

#include <optional>
#include <string>

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::runtimes {

// The cached result of probing this user's Podman: its storage driver and folder, and the workarounds it
// needs.
struct PodmanState {
  std::string driver;  // of the user's store; empty until Podman has been asked
  fs::path store;
  bool own_store_is_faster = false;  // the user's store is vfs, and an overlay store of molrun's works
  Strings remedies;                  // that trials have shown to be needed
  bool proven = false;               // a container has started this way
};

// What an earlier run found, unless the machine has restarted, or Podman or its configuration changed.
PodmanState recall_podman(const Environment& environment);
void remember_podman(const Environment& environment, const PodmanState& state);

// The id that a store's index gives for exactly this reference.
std::optional<std::string> indexed_image(const fs::path& store, const std::string& driver,
                                         const std::string& reference);

}  // namespace molrun::runtimes
