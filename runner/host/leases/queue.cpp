#include "host/leases/queue.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace molrun {
namespace {

// A claim keeps what it waits for as that comes free, or else a stream of small ones would starve it. It
// keeps no cores while it lacks GPUs.
void reserve(const Claim& claim, Units& taken, const Units& unavailable) {
  for (const Pool& pool : claim.wants) {
    const Units possible = without(pool.units, unavailable);
    if (std::ssize(possible) < pool.count) return;  // it may wait for days
    const Units free = without(possible, taken);
    taken.insert(free.begin(),
                 std::next(free.begin(), std::clamp<std::ptrdiff_t>(pool.count, 0, std::ssize(free))));
    if (std::ssize(free) < pool.count) return;
  }
}

bool compete(const Claim& a, const Claim& b) {
  return !a.wants.empty() && !b.wants.empty() && count_among(a.wants[0].units, b.wants[0].units) > 0;
}

bool has_half(const Claim& waiter, const std::vector<Claim>& claims) {
  if (waiter.wants.empty()) return false;
  const Units& wanted = waiter.wants[0].units;
  std::size_t held = 0;
  for (const Claim& claim : claims) held += claim.uid == waiter.uid ? count_among(claim.holds, wanted) : 0;
  return 2 * held >= wanted.size();
}

}  // namespace

// Users take turns, each with the first of their own line. What counts is the time at its front: by arrival,
// twenty early runs would all beat a later user's one. Whoever has half of the units already lets the others
// by.
std::vector<Claim> in_turn(std::vector<Claim> claims) {
  std::ranges::sort(claims, {}, [](const Claim& claim) { return std::tie(claim.since, claim.run); });
  std::multimap<std::tuple<std::ptrdiff_t, bool, std::string>, Claim> turns;
  for (auto claim = claims.begin(); claim != claims.end(); ++claim) {
    if (!claim->holds.empty()) continue;
    const auto own_ahead = std::count_if(claims.begin(), claim, [&](const Claim& earlier) {
      return earlier.uid == claim->uid && compete(earlier, *claim);
    });
    const std::string never = "9";
    turns.emplace(std::tuple(own_ahead, has_half(*claim, claims),
                             claim->first_since.empty() ? never : claim->first_since),
                  *claim);
  }
  claims.clear();
  for (const auto& [turn, claim] : turns) claims.push_back(claim);
  return claims;
}

Prospect prospect_of(const Claim& mine, std::vector<Claim> claims, const Units& unavailable) {
  const auto is_mine = [&](const Claim& claim) { return claim.file == mine.file; };
  std::erase_if(claims, is_mine);
  claims.push_back(mine);
  Prospect prospect{.taken = held_by(claims)};
  for (const Claim& claim : in_turn(claims)) {
    if (is_mine(claim)) break;
    reserve(claim, prospect.taken, unavailable);
    if (!compete(claim, mine)) continue;
    ++prospect.place;
    if (claim.uid == mine.uid) prospect.is_users_first = false;
  }
  return prospect;
}

Units held_by(const std::vector<Claim>& claims) {
  Units held;
  for (const Claim& claim : claims) held.insert(claim.holds.begin(), claim.holds.end());
  return held;
}

const Claim* holder_of(const std::string& unit, const std::vector<Claim>& claims) {
  const auto found =
      std::ranges::find_if(claims, [&](const Claim& claim) { return claim.holds.contains(unit); });
  return found != claims.end() ? &*found : nullptr;
}

std::size_t count_among(const Units& some, const Units& all) {
  return static_cast<std::size_t>(
      std::ranges::count_if(some, [&](const std::string& unit) { return all.contains(unit); }));
}

Units without(Units units, const Units& others) {
  std::erase_if(units, [&](const std::string& unit) { return others.contains(unit); });
  return units;
}

}  // namespace molrun
