// The folder of claims. Anyone may write in it, so nothing in it is trusted: molrun follows no link there,
// opens no existing file for writing, and removes only its user's own dead claims.
#pragma once

#include <vector>

#include "host/leases/claim.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace molrun::host {

// MOLRUN_LEASE_DIR, or else the site's, or else the default.
fs::path lease_folder(const Environment& environment, const fs::path& of_site);

// The locked file that publishes this process's claim (its reservation of GPUs and cores) to other users.
// Destroying the object removes the file.
class ClaimFile {
 public:
  // Makes the folder if there is none, open to all users as /tmp is.
  ClaimFile(const fs::path& folder, const Claim& claim);
  ClaimFile(const ClaimFile&) = delete;
  ClaimFile& operator=(const ClaimFile&) = delete;
  ~ClaimFile();

  [[nodiscard]] const std::string& name() const { return name_; }

  // If molrun is killed, the claim lives on while any process has this open.
  [[nodiscard]] int descriptor() const { return file_.descriptor(); }

  // Sets the file's time to now. A waiter that stops calling this, as after Ctrl-Z, is passed over.
  void keep_fresh() const;

  [[nodiscard]] bool is_removed() const;

 private:
  File folder_;
  std::string name_;
  File file_;
};

// Ends a claim through an inherited descriptor, for all who have it open.
void end_claim(int descriptor);

// Reads all users' claims (reservations of GPUs and cores) from the shared folder. A claim's file never
// changes, so the reader parses each only once.
class ClaimReader {
 public:
  // Whether the reader deletes this user's claim files whose processes have died.
  enum class Tidying { none, own_dead_claims };

  ClaimReader(fs::path folder, Tidying tidying) : path_(std::move(folder)), tidying_(tidying) {}

  // The claims of this machine that are in force; none if there is no folder. The next call replaces them.
  const std::vector<Claim>& read();

  // Whether the waiting claim in this file is still in force. It opens no other file.
  [[nodiscard]] bool is_still_waiting(const std::string& name) const;

 private:
  fs::path path_;
  Tidying tidying_;
  std::vector<Claim> claims_;
  std::set<std::string> dead_;  // the names of dead claims, since those of other users stay in the folder
};

}  // namespace molrun::host
