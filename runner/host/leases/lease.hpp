// Waiting for GPUs and cores, and then holding them, among all the users of a machine.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "host/leases/folder.hpp"
#include "host/leases/placement.hpp"
#include "support/signals.hpp"
#include "support/time.hpp"

namespace molrun::host {

// A request to reserve GPUs and CPUs for a step: how many, and the candidates to choose from.
struct LeaseRequest {
  fs::path folder;   // where the claims are kept
  fs::path root;     // where sys/ is
  std::string run;   // its id
  std::string mark;  // see Claim::mark
  std::vector<Gpu> candidates;
  int gpus = 0;
  bool allow_busy = false;  // a GPU that someone uses without a lease will do
  std::vector<int> allowed_cpus;
  int cpus = 0;
  bool shares_cpus = false;  // `allowed_cpus` are held by another step of this run, and may be shared
};

inline bool needs_lease(const LeaseRequest& wanted) { return wanted.gpus > 0 || wanted.cpus > 0; }

// What the request would get if nobody held a lease.
Grant likely_grant(const LeaseRequest& wanted);

// The position of a step that is waiting for GPUs or cores, and the message that tells the user so.
struct Waiting {
  int place = 0;
  std::string text;  // "waiting for 2 GPUs: number 1 in the queue; USER has 8"

  bool operator==(const Waiting&) const = default;
};

// An exclusive reservation of GPUs and cores for one step, among all users of the machine. It waits in a
// queue until they are free. Destroying the object releases it; if molrun is killed, it ends as described in
// ClaimFile.
class Lease {
 public:
  // A moment on the monotonic clock.
  using TimePoint = std::chrono::steady_clock::time_point;

  // `now` tells the time between attempts. Tests pass a clock of their own.
  explicit Lease(LeaseRequest wanted, std::function<TimePoint()> now = std::chrono::steady_clock::now);

  // Takes the lease if it is this request's turn, and otherwise joins the queue or stays in it. Before
  // retry_delay() has passed, it returns false without touching a file.
  bool try_take();

  // How long until try_take() is worth calling again: from 1 ms to 2 s, and so never a busy loop.
  [[nodiscard]] Milliseconds retry_delay() const;

  // Publishes a lease that is held again, if something has cleaned the folder. Call it about once a second.
  void keep();

  [[nodiscard]] const Waiting& waiting() const { return waiting_; }
  [[nodiscard]] const Grant& grant() const { return grant_; }
  [[nodiscard]] int descriptor() const { return held_file_.value().descriptor(); }

 private:
  [[nodiscard]] bool must_read_queue() const;
  bool read_queue_and_take();
  void watch_claims_ahead(const std::vector<Claim>& claims);
  [[nodiscard]] Units gpus_in_use() const;
  Units choose(const Units& taken);
  bool hold(const Units& units);

  LeaseRequest wanted_;
  std::function<TimePoint()> now_;
  std::vector<Core> cores_;
  ClaimReader reader_;
  Claim waiting_claim_;
  Claim held_claim_;
  std::optional<ClaimFile> waiting_file_;
  std::optional<ClaimFile> held_file_;
  Stopwatch since_touched_;  // of `held_file_`
  Grant grant_;
  Waiting waiting_;

  std::set<std::string> watched_;  // files of claims ahead; when one of them goes, the queue is read again
  Milliseconds pause_;             // between attempts
  TimePoint next_attempt_ = TimePoint::min();
  TimePoint next_reading_ = TimePoint::min();  // of the whole queue, even if no watched claim has gone
};

}  // namespace molrun::host
