#include "host/leases/queue.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

namespace molrun::host {
namespace {

using ClaimPointers = std::vector<const Claim*>;

// A claim reserves what it waits for as that comes free, or else a stream of small claims would starve it. It
// reserves no cores while it lacks GPUs.
void reserve(const Claim& claim, Units& taken, const Units& unavailable) {
  for (const Pool& pool : claim.wants) {
    // It may wait for days for a GPU that is used outside molrun.
    if (std::cmp_less(pool.units.size() - count_among(unavailable, pool.units), pool.count)) return;
    int missing = pool.count;
    for (auto unit = pool.units.begin(); unit != pool.units.end() && missing > 0; ++unit) {
      if (!unavailable.contains(*unit) && taken.insert(*unit).second) --missing;
    }
    if (missing > 0) return;
  }
}

bool compete(const Claim& a, const Claim& b) {
  if (a.wants.empty() || b.wants.empty()) return false;
  return std::ranges::any_of(a.wants[0].units,
                             [&](const std::string& unit) { return b.wants[0].units.contains(unit); });
}

bool has_half(const Claim& waiter, const ClaimPointers& holders) {
  if (waiter.wants.empty()) return false;
  const Units& wanted = waiter.wants[0].units;
  std::size_t held = 0;
  for (const Claim* holder : holders) {
    held += holder->uid == waiter.uid ? count_among(holder->holds, wanted) : 0;
  }
  return 2 * held >= wanted.size();
}

// Counts each user's waiting claims. Those for the same units share a counter, so a long queue has few.
class WaitingCounts {
 public:
  // Returns how many of the same user's claims that were added before compete with this one.
  int add(const Claim& claim) {
    if (claim.wants.empty()) return 0;
    auto& counters = by_user_[claim.uid];
    int competing = 0;
    bool is_counted = false;
    for (auto& [example, count] : counters) {
      if (!compete(*example, claim)) continue;
      competing += count;
      if (example->wants[0].units != claim.wants[0].units) continue;
      ++count;
      is_counted = true;
    }
    if (!is_counted) counters.emplace_back(&claim, 1);
    return competing;
  }

 private:
  std::map<unsigned, std::vector<std::pair<const Claim*, int>>> by_user_;
};

// The order of the queue. Users take turns, each with the first of their own claims. What counts is how long
// a claim has been its user's first: by arrival, twenty early runs would all beat a later user's one. A user
// who has half of the units already lets the others by. Every release of molrun has to find this same order.
ClaimPointers sort_into_queue(ClaimPointers claims) {
  ClaimPointers holders;
  std::ranges::copy_if(claims, std::back_inserter(holders),
                       [](const Claim* claim) { return !claim->holds.empty(); });
  std::erase_if(claims, [](const Claim* claim) { return !claim->holds.empty(); });
  std::ranges::sort(claims, {}, [](const Claim* claim) { return std::tie(claim->since, claim->run); });
  WaitingCounts counts;
  std::multimap<std::tuple<int, bool, std::string_view>, const Claim*> turns;
  constexpr std::string_view never = "9";  // sorts after every timestamp
  for (const Claim* claim : claims) {
    const std::string_view first_since = claim->first_since;
    turns.emplace(
        std::tuple(counts.add(*claim), has_half(*claim, holders), first_since.empty() ? never : first_since),
        claim);
  }
  claims.clear();
  for (const auto& [turn, claim] : turns) claims.push_back(claim);
  return claims;
}

// The waiting claims that are ahead of `mine`, in order. With `ignores_own_leases`, as they would be if its
// user held nothing.
ClaimPointers claims_ahead(const Claim& mine, const std::vector<Claim>& claims, bool ignores_own_leases) {
  ClaimPointers all{&mine};
  for (const Claim& claim : claims) {
    const bool is_own_lease = claim.uid == mine.uid && !claim.holds.empty();
    if (claim.file != mine.file && !(ignores_own_leases && is_own_lease)) all.push_back(&claim);
  }
  ClaimPointers queue = sort_into_queue(std::move(all));
  queue.erase(std::ranges::find(queue, &mine), queue.end());
  return queue;
}

bool is_no_harder_to_serve(const Claim& claim, const Claim& other) {
  return std::ranges::all_of(claim.wants, [&](const Pool& pool) {
    return std::ranges::any_of(other.wants, [&](const Pool& others) {
      return pool.count <= others.count && std::ranges::includes(pool.units, others.units);
    });
  });
}

}  // namespace

std::vector<Claim> in_turn(const std::vector<Claim>& claims) {
  ClaimPointers all;
  all.reserve(claims.size());
  for (const Claim& claim : claims) all.push_back(&claim);
  std::vector<Claim> queue;
  for (const Claim* claim : sort_into_queue(std::move(all))) queue.push_back(*claim);
  return queue;
}

QueuePosition position_in_queue(const Claim& mine, const std::vector<Claim>& claims,
                                const Units& unavailable) {
  QueuePosition position{.taken = held_by(claims)};
  for (const Claim* claim : claims_ahead(mine, claims, false)) {
    reserve(*claim, position.taken, unavailable);
    if (!compete(*claim, mine)) continue;
    ++position.place;
    if (claim->uid == mine.uid) position.is_users_first = false;
  }
  return position;
}

// A claim that is ahead only because this user has half of the units falls behind when those come free.
std::vector<const Claim*> served_before(const Claim& mine, const std::vector<Claim>& claims) {
  ClaimPointers ahead = claims_ahead(mine, claims, true);
  std::erase_if(ahead, [&](const Claim* claim) {
    return !compete(*claim, mine) || !is_no_harder_to_serve(*claim, mine);
  });
  return ahead;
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

}  // namespace molrun::host
