// Scratch space on a machine's own disks. Container images cannot be unpacked on network storage, which has
// neither their owners and attributes nor the speed.
#pragma once

#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::host {

// Names the scratch folder, instead of leaving the choice to molrun.
inline constexpr const char* scratch_variable = "MOLRUN_SCRATCH";

// The folder for large temporary files: MOLRUN_SCRATCH, or outside a job TMPDIR. Otherwise it is the one on
// the largest local disk among the usual places.
fs::path scratch_folder(const Environment& environment);

// This user's own folder in it, for what outlasts one command. It need not exist.
fs::path own_scratch_folder(const Environment& environment);

// Creates that folder, closed to others. Fails if another user has made it.
void make_own_scratch_folder(const Environment& environment);

// Whether large files that usually go in this folder belong on scratch: in a job, or if it is on the network.
bool needs_scratch(const fs::path& usual, const Environment& environment);

}  // namespace molrun::host
