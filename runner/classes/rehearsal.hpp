// A rehearsal of a lab: its folder, and how long a whole class would take over the work that was measured in
// it.
#pragma once

#include "execution/record.hpp"

namespace molrun::classes {

// Where the rehearsal's runs are handed in, in place of the class's own folder.
inline fs::path rehearsal_hand_in(const fs::path& rehearsal) { return rehearsal / "hand-in"; }

// The time that fetching images and filling caches takes is the instructor's alone, so it is kept apart.
void note_preparation(const fs::path& rehearsal, double seconds);
double seconds_of_preparation(const fs::path& rehearsal);

// A part of one student's work, during which it holds so many CPUs and GPUs.
struct Stage {
  double seconds = 0;
  int cpus = 1;
  int gpus = 0;
};

// When the first and the last student are done, in seconds from the start.
struct ClassTime {
  double first = 0;
  double last = 0;
};

// All students start together and go through the same stages, for which they queue in the order of their
// asking. A stage that needs more than there is takes all of it.
ClassTime simulate_class(const std::vector<Stage>& stages, int students, int cpus, int gpus);

}  // namespace molrun::classes
