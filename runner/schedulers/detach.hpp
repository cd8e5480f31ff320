// Letting a run go on after its terminal, and its user's login, have gone.
#pragma once

#include <optional>

#include "support/files.hpp"

namespace molrun::schedulers {

// Forks molrun into the background for --detach. The child has a session of its own, but writes to the
// terminal until the run has started, so that start-up errors are seen there.
class Detachment {
 public:
  // In the parent, this returns once the child calls get_under_way. If the child exits before, so does the
  // parent.
  Detachment();

  [[nodiscard]] bool is_parent() const { return !pipe_; }

  // For the child: lets the parent return, and sends all further output to the log.
  void get_under_way(const fs::path& log);

 private:
  std::optional<File> pipe_;
};

// Warns if this machine is set up to end such a run when the user logs out.
void warn_of_logout(const std::string& runtime);

}  // namespace molrun::schedulers
