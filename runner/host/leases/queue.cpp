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
  return !a.wants.empty() && !b.wants.empty() &&
         without(a.wants[0].units, b.wants[0].units) != a.wants[0].units;
}

}  // namespace

// Whoever has least goes first, and a user's own earlier claims count as had. Among equals, what counts is
// the time at the front of one's own line: by arrival, twenty early runs would all beat a later user's one.
std::vector<Claim> in_turn(std::vector<Claim> claims) {
  std::ranges::sort(
      claims, {}, [](const Claim& claim) { return std::tuple(claim.holds.empty(), claim.since, claim.run); });
  std::map<unsigned, int> had;
  std::multimap<std::pair<int, std::string>, Claim> turns;
  for (const Claim& claim : claims) {
    const int share = had[claim.uid]++;
    const std::string never = "9";
    if (claim.holds.empty())
      turns.emplace(std::pair(share, claim.first_since.empty() ? never : claim.first_since), claim);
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
    if (compete(claim, mine)) ++prospect.place;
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

Units without(Units units, const Units& others) {
  std::erase_if(units, [&](const std::string& unit) { return others.contains(unit); });
  return units;
}

}  // namespace molrun
