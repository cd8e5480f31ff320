// Running child runs side by side: the points of a sweep, and the steps that are recipes.
#pragma once

#include <functional>
#include <list>

#include "support/files.hpp"

namespace molrun::execution {

// A child run that is ready to start.
struct ChildRun {
  std::string name;
  double share = 1;           // of this machine; those that run together have no more than 1
  std::function<int()> work;  // does the run in its own folder, and returns molrun's exit code for it
};

// A child run whose process has ended. Its folder has the rest.
struct EndedChild {
  std::string name;
  int exit_code = 0;
  bool has_begun = true;  // or else its record says nothing of this attempt, and it has printed why
};

// The child runs that are at work. Each is a fork of this molrun, and dies with it.
class ChildPool {
 public:
  [[nodiscard]] bool is_empty() const { return running_.empty(); }
  [[nodiscard]] bool has_room_for(double share) const;

  void start(const ChildRun& child);
  void signal_all(int signal) const;

  // One that has ended, if any has.
  std::optional<EndedChild> collect();

 private:
  // A child run and its process.
  struct Running {
    std::string name;
    double share = 1;
    int pid = 0;
  };

  std::list<Running> running_;
};

}  // namespace molrun::execution
