// Lock files that limit a batch of predictions to the GPUs that it asked for, however many points are
// running.
#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include "support/files.hpp"

namespace molrun::execution {

inline fs::path gpu_slots_of(const fs::path& batch) { return batch / "state/gpu-slots"; }

inline void make_gpu_slots(const fs::path& batch, int count) {
  remove_tree(gpu_slots_of(batch));
  for (int slot = 0; slot < count; ++slot) write_file(gpu_slots_of(batch) / std::to_string(slot), "");
}

// A slot is held until its file is closed. Without slots, or without locks, there is no limit.
inline std::optional<File> try_gpu_slot(const fs::path& batch) {
  if (batch.empty() || !is_present(gpu_slots_of(batch))) return File(-1);
  for (const fs::path& slot : fs::directory_iterator(gpu_slots_of(batch))) {
    File file(slot, O_RDWR);
    if (::flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return file;
  }
  return std::nullopt;
}

}  // namespace molrun::execution
