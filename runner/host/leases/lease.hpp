// Waiting for GPUs and cores, and then holding them, among all the users of a machine.
#pragma once

#include <optional>

#include "host/leases/folder.hpp"
#include "host/leases/placement.hpp"
#include "support/time.hpp"

namespace molrun {

struct LeaseRequest {
  fs::path folder;  // of the leases
  fs::path root;    // where sys/ is
  std::string run;
  std::string mark;
  std::vector<Gpu> candidates;
  int gpus = 0;
  bool allow_busy = false;  // a GPU that someone uses without a lease will do
  std::vector<int> allowed_cpus;
  int cpus = 0;
  bool shares_cpus = false;  // the allowed ones are those that another step of this run holds
};

inline bool needs_lease(const LeaseRequest& wanted) { return wanted.gpus > 0 || wanted.cpus > 0; }

// What the request would get if nobody held a lease.
Grant likely_grant(const LeaseRequest& wanted);

struct Waiting {
  int place = 0;
  std::string text;  // "waiting for 2 GPUs: number 1 in the queue; USER has 8"

  bool operator==(const Waiting&) const = default;
};

// It ends with this object, or else as described in ClaimFile.
class Lease {
 public:
  explicit Lease(LeaseRequest wanted);

  // Takes it if it is this request's turn, and otherwise joins the queue. To be called a few times a second.
  bool try_take();

  // Keeps a lease that was taken safe from whatever cleans the folder. To be called as often.
  void keep();

  [[nodiscard]] const Waiting& waiting() const { return waiting_; }
  [[nodiscard]] const Grant& grant() const { return grant_; }
  [[nodiscard]] int descriptor() const { return hold_.value().descriptor(); }

 private:
  [[nodiscard]] Units gpus_in_use() const;
  Units choose(const Units& taken);
  bool hold(const Units& units);
  void stand_in_line(const std::vector<Claim>& claims);

  LeaseRequest wanted_;
  std::vector<Core> cores_;
  ClaimReader reader_;
  Claim claim_;
  Claim holding_;
  Stopwatch age_;
  std::optional<ClaimFile> ticket_;
  std::optional<ClaimFile> hold_;
  Grant grant_;
  Waiting waiting_;
};

}  // namespace molrun
