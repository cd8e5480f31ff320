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
  bool needs_scratch = false;  // the usual stores would be on the network, so molrun's is on a local disk
  Strings remedies;            // that trials have shown to be needed
  bool proven = false;         // a container has started this way
};

// What an earlier run found, unless the machine has restarted, or Podman or its configuration changed.
PodmanState recall_podman(const Environment& environment);
void remember_podman(const Environment& environment, const PodmanState& state);

// Podman's options for a store in this folder of the user's own scratch folder.
Strings scratch_store_options(const std::string& name, const Environment& environment);

// Creates the folders that hold such stores.
void make_scratch_stores(const Environment& environment);

// The id that a store's index gives for exactly this reference.
std::optional<std::string> indexed_image(const fs::path& store, const std::string& driver,
                                         const std::string& reference);

}  // namespace molrun::runtimes
