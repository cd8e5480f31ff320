// A lock for shared storage.
#pragma once

#include <memory>
#include <string>

#include "support/files.hpp"

namespace molrun::store {

// A lock that keeps other processes, on any machine, from making the same image or dataset. It relies only on
// renaming a folder, which is atomic on NFS. It is taken over if its holder is gone, or has not been heard of
// for two minutes.
class StoreLock {
 public:
  // While it waits, it says who is getting `label`, unless that is empty.
  StoreLock(const fs::path& thing, const std::string& label);
  StoreLock(const StoreLock&) = delete;
  StoreLock& operator=(const StoreLock&) = delete;
  ~StoreLock();

  // A folder for the holder's unfinished work. It is removed when the lock is released or taken over.
  [[nodiscard]] const fs::path& folder() const { return work_; }

 private:
  struct Heartbeat;  // the thread that shows others that the holder is alive

  fs::path lock_;
  fs::path work_;
  std::unique_ptr<Heartbeat> heartbeat_;
};

}  // namespace molrun::store
