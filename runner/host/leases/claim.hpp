// A claim is one step's place in the queue, or its lease. Each is a file in the folder that all users share.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace molrun::host {

inline constexpr int claim_format = 1;

// A set of GPUs and cores, by name. A unit is one GPU or one core.
using Units = std::set<std::string>;

// A request for `count` units of one kind, where any of `units` will do.
struct Pool {
  std::string kind;  // "GPU" or "core"
  Units units;
  int count = 0;
};

// The contents of a claim's file: which run it is for, and the units that it waits for or holds.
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
