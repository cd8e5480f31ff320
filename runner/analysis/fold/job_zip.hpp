// Unpacking the zip file in which a server returns its jobs.
#pragma once

#include "support/files.hpp"

namespace molrun::analysis {

// Writes the files that an analysis may read to `folder`, and passes over the rest. Fails on a name that
// leads out of the folder, and past the limits on what a compressed file may hold.
void unpack_job_zip(const fs::path& zip, const fs::path& folder);

}  // namespace molrun::analysis
