// The part of a bundle that MOLRUN_SYSROOT reads: copies of the files from which molrun learns a machine.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/machine.hpp"

namespace molrun::host {

inline constexpr const char* bundle_kind = "molrun bundle";
inline constexpr int bundle_format = 1;

// A machine's GPUs, CPUs, memory and ROCm, as files below its root. It names no user and no process.
struct Snapshot {
  std::map<std::string, std::string> files;  // by relative path; one that ends in a slash is a folder
  std::string default_rocm;                  // the folder in opt/ that opt/rocm is a link to, if any
};

Snapshot take_snapshot(const fs::path& root);

// Reads the text of a bundle. Fails unless it is one, and every path in it stays below the root.
Snapshot parse_snapshot(const std::string& bundle);

// Writes a bundle's snapshot to a folder in `cache`, unless it is there already, and returns that folder.
fs::path unpack_bundle(const fs::path& file, const fs::path& cache);

bool is_snapshot(const fs::path& root);

// A snapshot's machine and CPUs, or else those of this process.
Machine machine_at(const fs::path& root);
std::vector<int> allowed_cpus_at(const fs::path& root);

}  // namespace molrun::host
