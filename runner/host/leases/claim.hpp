// A claim is one step's place in the queue, or its lease. Each is a file in the folder that all users share.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace molrun::host {

inline constexpr int claim_format = 1;

// The names of some GPUs and CPU cores. A unit is one GPU or one core, the smallest thing that can be
// reserved.
using Units = std::set<std::string>;

// A request to reserve `count` GPUs or `count` cores, chosen from the candidates in `units`.
struct Pool {
  std::string kind;  // "GPU" or "core"
  Units units;
  int count = 0;
};

// A reservation of GPUs and cores on a shared machine, as stored in a file that all users can read: the run
// that it is for, and what that run waits for or holds.
struct Claim {
  int format = claim_format;
  std::string boot_id;
  std::string host;
  std::string run;
  std::string mark;         // a unique word on the command line of the step's container, to see if that lives
  std::string since;        // when it began to wait
  std::string first_since;  // when it became the first of its user's waiting claims; empty until then
  std::vector<Pool> wants;  // while it waits: GPUs before cores
  Units holds;              // empty while it waits

  // The file's name and owner. They are not in its text, so that nobody can claim in another's name.
  std::string file;
  unsigned uid = 0;
};

}  // namespace molrun::host
