// Letting a run go on after its terminal, and its user's login, have gone.
#pragma once

#include <optional>

#include "support/files.hpp"

namespace molrun::schedulers {

// Splits molrun in two. The child has a session of its own, but speaks to the terminal until it is under way,
// so that a run which cannot begin says so there.
class Detachment {
 public:
  // In the parent, this returns once the child is under way. If the child ends before, so does the parent.
  Detachment();

  [[nodiscard]] bool is_parent() const { return !pipe_; }

  // For the child: from here on it writes to the log.
  void get_under_way(const fs::path& log);

 private:
  std::optional<File> pipe_;
};

// Warns if this machine is set up to end such a run when the user logs out.
void warn_of_logout(const std::string& runtime);

}  // namespace molrun::schedulers
