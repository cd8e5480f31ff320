#include "host/leases/lease.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "host/leases/queue.hpp"
#include "host/machine.hpp"
#include "host/processes.hpp"
#include "support/time.hpp"

namespace molrun::host {
namespace {

// A waiter that may be served next reads the whole queue this often.
constexpr Milliseconds pause_at_front(250);

// Any other waiter only looks at one or two of the claims ahead of it, and the farther back the more rarely.
constexpr Milliseconds pause_per_claim_ahead(50);
constexpr Milliseconds shortest_pause(100);
constexpr Milliseconds longest_pause(2000);

// It also reads the whole queue now and then, since a claim ahead may be unable to take what this one can:
// its molrun may be suspended, or may avoid busy GPUs. So N waiters make about ln N such readings a second in
// all.
constexpr Milliseconds reading_pause_per_claim_ahead(1000);

Units units_of(const std::vector<Gpu>& gpus, const std::vector<Core>& cores = {}) {
  Units units;
  for (const Gpu& gpu : gpus) units.insert(unit_name(gpu));
  for (const Core& core : cores) units.insert(core.name);
  return units;
}

// "USER has 6, 2 in use outside molrun"
std::string describe_rivals(const Units& wanted, const std::vector<Claim>& claims, const Units& unavailable,
                            const Units& taken) {
  const auto among_wanted = [&](const Units& some) { return count_among(some, wanted); };
  std::map<unsigned, Units> held;
  for (const Claim& claim : claims) held[claim.uid].insert(claim.holds.begin(), claim.holds.end());
  Strings parts;
  for (const auto& [uid, units] : held) {
    if (const auto count = among_wanted(units)) {
      parts.push_back(fmt::format("{} has {}", user_name(uid), count));
    }
  }
  if (const auto count = among_wanted(unavailable)) {
    parts.push_back(fmt::format("{} in use outside molrun (see molrun gpus)", count));
  }
  if (const auto count = among_wanted(without(without(taken, held_by(claims)), unavailable))) {
    parts.push_back(fmt::format("{} kept for the runs ahead", count));
  }
  return join(parts, ", ");
}

}  // namespace

Grant likely_grant(const LeaseRequest& wanted) {
  std::vector<Gpu> idle = wanted.candidates;
  std::erase_if(idle, is_in_use);
  Grant grant{nearest_gpus(std::ssize(idle) >= wanted.gpus ? idle : wanted.candidates, wanted.gpus),
              wanted.allowed_cpus};
  grant.cpus.resize(std::min(grant.cpus.size(), static_cast<std::size_t>(wanted.cpus)));
  return grant;
}

Lease::Lease(LeaseRequest wanted, std::function<TimePoint()> now)
    : wanted_(std::move(wanted)),
      now_(std::move(now)),
      cores_(cores_of(wanted_.cpus > 0 ? wanted_.allowed_cpus : std::vector<int>{}, wanted_.root)),
      reader_(wanted_.folder, ClaimReader::Tidying::own_dead_claims),
      waiting_claim_{.boot_id = boot_id(),
                     .host = host_name(),
                     .run = wanted_.run,
                     .mark = wanted_.mark,
                     .since = timestamp(),
                     .uid = ::geteuid()},
      pause_(pause_at_front) {
  if (wanted_.gpus > 0) waiting_claim_.wants.push_back({"GPU", units_of(wanted_.candidates), wanted_.gpus});
  if (wanted_.cpus > 0 && !wanted_.shares_cpus) {
    waiting_claim_.wants.push_back({"core", units_of({}, cores_), cores_needed(cores_, wanted_.cpus)});
  }
}

bool Lease::try_take() {
  if (now_() < next_attempt_) return false;
  if (waiting_file_) waiting_file_->keep_fresh();
  if (must_read_queue() && read_queue_and_take()) return true;
  next_attempt_ = now_() + pause_;
  return false;
}

Milliseconds Lease::retry_delay() const {
  const TimePoint now = now_();
  return now < next_attempt_ ? std::chrono::ceil<Milliseconds>(next_attempt_ - now) : shortest_pause;
}

bool Lease::must_read_queue() const {
  return now_() >= next_reading_ || !waiting_file_ || waiting_file_->is_removed() ||
         !std::ranges::all_of(watched_,
                              [&](const std::string& file) { return reader_.is_still_waiting(file); });
}

bool Lease::read_queue_and_take() {
  const std::vector<Claim>& claims = reader_.read();
  const Units unavailable = without(gpus_in_use(), held_by(claims));
  const QueuePosition position = position_in_queue(waiting_claim_, claims, unavailable);
  Units taken = position.taken;
  if (!wanted_.allow_busy) taken.insert(unavailable.begin(), unavailable.end());

  const auto lacking = std::ranges::find_if(waiting_claim_.wants, [&](const Pool& pool) {
    return std::ssize(without(pool.units, taken)) < pool.count;
  });
  const bool has_turn = lacking == waiting_claim_.wants.end();
  if (has_turn && hold(choose(taken))) return true;

  // The claim is published if it is new or has changed, or if someone has cleaned the folder.
  const bool is_first_now = position.is_users_first && waiting_claim_.first_since.empty();
  if (is_first_now) waiting_claim_.first_since = timestamp();
  const bool must_publish =
      is_first_now || std::ranges::count(claims, waiting_claim_.file, &Claim::file) == 0;
  // With no claims to watch, one that lost its turn to an equally quick rival soon tries again.
  if (has_turn) {
    watch_claims_ahead({});
  } else {
    watch_claims_ahead(claims);
    const std::string rivals =
        describe_rivals(lacking->units, claims, wanted_.allow_busy ? Units{} : unavailable, taken);
    waiting_ = {position.place, fmt::format("waiting for {}: number {} in the queue{}",
                                            count_of(lacking->count, lacking->kind), position.place,
                                            rivals.empty() ? "" : "; " + rivals)};
  }
  if (must_publish) waiting_claim_.file = waiting_file_.emplace(wanted_.folder, waiting_claim_).name();
  return false;
}

// Watching the claim halfway to the front, a waiter reads the queue about log N times on its way there, and
// few waiters do so at once. It also watches its user's own claims, since it moves up past other users' when
// those go.
void Lease::watch_claims_ahead(const std::vector<Claim>& claims) {
  std::vector<const Claim*> ahead = served_before(waiting_claim_, claims);
  const auto count = std::ssize(ahead);
  pause_ = count == 0
               ? pause_at_front
               : std::clamp<Milliseconds>(count * pause_per_claim_ahead, shortest_pause, longest_pause);
  next_reading_ = now_() + count * reading_pause_per_claim_ahead;
  watched_.clear();
  const auto watch_middle = [&] {
    if (!ahead.empty()) watched_.insert(ahead[(ahead.size() - 1) / 2]->file);
  };
  watch_middle();
  std::erase_if(ahead, [&](const Claim* claim) { return claim->uid != waiting_claim_.uid; });
  watch_middle();
}

void Lease::keep() {
  if (held_file_ && held_file_->is_removed()) held_file_.emplace(wanted_.folder, held_claim_);
  if (!held_file_ || since_touched_.seconds() < 3600) return;
  held_file_->keep_fresh();
  since_touched_ = {};
}

Units Lease::gpus_in_use() const {
  std::vector<Gpu> gpus = survey_gpus(wanted_.root).gpus;
  std::erase_if(gpus, [](const Gpu& gpu) { return !is_in_use(gpu); });
  return units_of(gpus);
}

Units Lease::choose(const Units& taken) {
  std::vector<Gpu> gpus = wanted_.candidates;
  std::erase_if(gpus, [&](const Gpu& gpu) { return taken.contains(unit_name(gpu)); });
  std::vector<Core> cores = cores_;
  if (!wanted_.shares_cpus) std::erase_if(cores, [&](const Core& core) { return taken.contains(core.name); });
  // Where busy ones are allowed, idle ones still come first.
  grant_.gpus = likely_grant({.candidates = gpus, .gpus = wanted_.gpus}).gpus;
  cores = nearest_cores(cores, cores_needed(cores_, wanted_.cpus), grant_.gpus);
  grant_.cpus = cpus_of(cores, wanted_.cpus);
  return units_of(grant_.gpus, cores);
}

// There is no lock for anyone to sit on. Each publishes first and looks afterwards, so of two that want the
// same unit, at least one sees the other and steps back.
bool Lease::hold(const Units& units) {
  held_claim_ = waiting_claim_;
  held_claim_.wants.clear();
  held_claim_.holds = units;
  // After a long pause in the middle of publishing, it may have been removed as abandoned.
  do {
    held_file_.emplace(wanted_.folder, held_claim_);
  } while (held_file_->is_removed());
  const Units exclusive = wanted_.shares_cpus ? units_of(grant_.gpus) : units;
  for (const Claim& other : reader_.read()) {
    const Units& mine =
        other.run == waiting_claim_.run && other.uid == waiting_claim_.uid ? exclusive : units;
    if (other.file == held_file_->name() || without(mine, other.holds) == mine) continue;
    held_file_.reset();
    return false;
  }
  waiting_file_.reset();
  return true;
}

}  // namespace molrun::host
