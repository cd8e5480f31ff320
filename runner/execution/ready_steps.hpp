// Finding the steps whose dependencies are done, in a time that does not grow with the length of the plan.
#pragma once

#include <set>

#include "plan/facts.hpp"
#include "plan/step.hpp"

namespace molrun::execution {

// The executor's ready queue: it counts each step's unfinished dependencies, and yields the steps with none.
class ReadySteps {
 public:
  // To be called whenever the plan has been replaced. `done` has the results of the steps that are done.
  void reset(const std::vector<plan::Step>& steps, const plan::Results& done);

  // The index in the plan of the first step that is ready. A step is returned once for each reset, unless it
  // has been taken.
  std::optional<std::size_t> next();

  void mark_taken(const std::string& step) { taken_.insert(step); }
  void mark_done(const std::string& step);

  [[nodiscard]] std::size_t place_of(const std::string& step) const { return places_.at(step); }

 private:
  std::set<std::string> taken_;
  std::map<std::string, std::size_t> places_;
  std::map<std::string, std::vector<std::size_t>> needed_by_;
  std::vector<int> open_needs_;
  std::set<std::size_t> ready_;
};

}  // namespace molrun::execution
