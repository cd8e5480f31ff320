// Whose turn it is. There is no daemon: every waiter works this out from the same claims, and agrees.
#pragma once

#include <vector>

#include "host/leases/claim.hpp"

namespace molrun {

struct Prospect {
  int place = 1;               // among those that wait for the same units
  bool is_users_first = true;  // none of this user's claims waits ahead of it
  Units taken;                 // held, or kept for those ahead
};

// `mine` may or may not be among `claims`. `unavailable` is what someone uses without a lease.
Prospect prospect_of(const Claim& mine, std::vector<Claim> claims, const Units& unavailable);

// The claims that wait.
std::vector<Claim> in_turn(std::vector<Claim> claims);

const Claim* holder_of(const std::string& unit, const std::vector<Claim>& claims);  // or null
Units held_by(const std::vector<Claim>& claims);
std::size_t count_among(const Units& some, const Units& all);
Units without(Units units, const Units& others);

}  // namespace molrun
