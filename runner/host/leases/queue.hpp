// Whose turn it is. There is no daemon: every waiter works this out from the same claims, and agrees.
#pragma once

#include <vector>

#include "host/leases/claim.hpp"

namespace molrun::host {

// A waiting request's position in the queue for GPUs and cores, and which of those it may not take.
struct QueuePosition {
  int place = 1;               // from 1, among the claims that wait for the same units
  bool is_users_first = true;  // no other claim of the same user waits ahead of it
  Units taken;                 // held, or reserved for the claims ahead
};

// `mine` may or may not be among `claims`. `unavailable` is what someone uses without a lease.
QueuePosition position_in_queue(const Claim& mine, const std::vector<Claim>& claims,
                                const Units& unavailable);

// The waiting claims that get their lease before `mine`, whichever units come free: they are ahead of it, and
// any units that would do for `mine` would do for them. They are in the order of the queue.
std::vector<const Claim*> served_before(const Claim& mine, const std::vector<Claim>& claims);

// The waiting claims, in the order of the queue.
std::vector<Claim> in_turn(const std::vector<Claim>& claims);

const Claim* holder_of(const std::string& unit, const std::vector<Claim>& claims);  // or null
Units held_by(const std::vector<Claim>& claims);
std::size_t count_among(const Units& some, const Units& all);
Units without(Units units, const Units& others);

}  // namespace molrun::host
