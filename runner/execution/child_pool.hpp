// Running child runs side by side: the points of a sweep, and the steps that are recipes.
#pragma once

#include <functional>
#include <list>

#include "support/files.hpp"

namespace molrun::execution {

// A nested run (a point of a sweep, or a step that is a recipe) that is ready to start in a forked process.
struct ChildRun {
  std::string name;
  double share = 1;           // of this machine; those that run together have no more than 1
  std::function<int()> work;  // does the run in its own folder, and returns molrun's exit code for it
};

// The name and the exit code of a nested run whose process has ended. Its results are in its own folder.
struct EndedChild {
  std::string name;
  int exit_code = 0;
  bool has_begun = true;  // false if it failed before updating its record; it has then printed why
};

// A process pool for nested runs. It forks molrun for each, and tracks how much of the machine they take up.
// The processes die with their parent.
class ChildPool {
 public:
  [[nodiscard]] bool is_empty() const { return running_.empty(); }
  [[nodiscard]] bool has_room_for(double share) const;

  void start(const ChildRun& child);
  void signal_all(int signal) const;

  // Removes and returns a child that has ended, if any has.
  std::optional<EndedChild> collect();

 private:
  // A child run in progress: its name, its share of the machine and its process id.
  struct Running {
    std::string name;
    double share = 1;
    int pid = 0;
  };

  std::list<Running> running_;
};

}  // namespace molrun::execution
