#include "host/leases/lease.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "host/leases/queue.hpp"
#include "host/machine.hpp"
#include "host/processes.hpp"
#include "support/time.hpp"

namespace molrun {
namespace {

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

Lease::Lease(LeaseRequest wanted)
    : wanted_(std::move(wanted)),
      cores_(cores_of(wanted_.cpus > 0 ? wanted_.allowed_cpus : std::vector<int>{}, wanted_.root)),
      reader_(wanted_.folder, ClaimReader::Tidying::own_dead_claims),
      claim_{.boot_id = boot_id(),
             .host = host_name(),
             .run = wanted_.run,
             .mark = wanted_.mark,
             .since = timestamp(),
             .uid = ::geteuid()} {
  if (wanted_.gpus > 0) claim_.wants.push_back({"GPU", units_of(wanted_.candidates), wanted_.gpus});
  if (wanted_.cpus > 0 && !wanted_.shares_cpus) {
    claim_.wants.push_back({"core", units_of({}, cores_), cores_needed(cores_, wanted_.cpus)});
  }
}

bool Lease::try_take() {
  const std::vector<Claim> claims = reader_.read();
  const Units unavailable = without(gpus_in_use(), held_by(claims));
  const Prospect prospect = prospect_of(claim_, claims, unavailable);
  Units taken = prospect.taken;
  if (!wanted_.allow_busy) taken.insert(unavailable.begin(), unavailable.end());

  const auto lacking = std::ranges::find_if(
      claim_.wants, [&](const Pool& pool) { return std::ssize(without(pool.units, taken)) < pool.count; });
  if (lacking == claim_.wants.end() && hold(choose(taken))) return true;

  const bool is_first_now = prospect.is_users_first && claim_.first_since.empty();
  if (is_first_now) claim_.first_since = timestamp();
  stand_in_line(is_first_now ? std::vector<Claim>{} : claims);
  if (lacking == claim_.wants.end()) return false;  // another was just as quick
  const std::string rivals =
      describe_rivals(lacking->units, claims, wanted_.allow_busy ? Units{} : unavailable, taken);
  waiting_ = {prospect.place,
              fmt::format("waiting for {}: number {} in the queue{}", count_of(lacking->count, lacking->kind),
                          prospect.place, rivals.empty() ? "" : "; " + rivals)};
  return false;
}

void Lease::keep() {
  if (hold_ && hold_->is_removed()) hold_.emplace(wanted_.folder, holding_);
  if (!hold_ || age_.seconds() < 3600) return;
  hold_->keep_fresh();
  age_ = {};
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
  holding_ = claim_;
  holding_.wants.clear();
  holding_.holds = units;
  // After a long pause in the middle of publishing, it may have been removed as abandoned.
  do {
    hold_.emplace(wanted_.folder, holding_);
  } while (hold_->is_removed());
  const Units exclusive = wanted_.shares_cpus ? units_of(grant_.gpus) : units;
  for (const Claim& other : reader_.read()) {
    const Units& mine = other.run == claim_.run && other.uid == claim_.uid ? exclusive : units;
    if (other.file == hold_->name() || without(mine, other.holds) == mine) continue;
    hold_.reset();
    return false;
  }
  ticket_.reset();
  return true;
}

// Publishes the claim unless it is among these: it may be new, or someone may have cleaned the folder.
void Lease::stand_in_line(const std::vector<Claim>& claims) {
  if (ticket_) ticket_->keep_fresh();
  if (std::ranges::count(claims, claim_.file, &Claim::file) == 0) {
    claim_.file = ticket_.emplace(wanted_.folder, claim_).name();
  }
}

}  // namespace molrun
