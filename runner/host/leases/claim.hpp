// A claim is one step's place in the queue, or its lease. Each is a file in the folder that all users share.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace molrun {

inline constexpr int claim_format = 1;

// GPUs and cores, by name.
using Units = std::set<std::string>;

// Any `count` of these units will do.
struct Pool {
  std::string kind;  // "GPU" or "core"
  Units units;
  int count = 0;
};

struct Claim {
  int format = claim_format;
  std::string boot_id;
  std::string host;
  std::string run;
  std::string mark;  // on the command line of the step's container
  std::string since;
  std::string first_since;  // since when none of its user's claims waits ahead of it
  std::vector<Pool> wants;  // while it waits: GPUs before cores
  Units holds;

  // These two are the file's own, so that nobody can claim in another's name.
  std::string file;
  unsigned uid = 0;
};

}  // namespace molrun
