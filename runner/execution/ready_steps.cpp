#include "execution/ready_steps.hpp"

namespace molrun::execution {

void ReadySteps::reset(const std::vector<plan::Step>& steps, const plan::Results& done) {
  places_.clear();
  needed_by_.clear();
  ready_.clear();
  open_needs_.assign(steps.size(), 0);
  for (std::size_t place = 0; place < steps.size(); ++place) {
    const plan::Step& step = steps[place];
    places_[step.name] = place;
    if (taken_.contains(step.name)) continue;
    for (const std::string& need : step.needs) {
      if (done.contains(need)) continue;
      needed_by_[need].push_back(place);
      ++open_needs_[place];
    }
    if (open_needs_[place] == 0) ready_.insert(place);
  }
}

std::optional<std::size_t> ReadySteps::next() {
  return ready_.empty() ? std::nullopt : std::optional(ready_.extract(ready_.begin()).value());
}

void ReadySteps::mark_done(const std::string& step) {
  for (const std::size_t place : needed_by_[step]) {
    if (--open_needs_[place] == 0) ready_.insert(place);
  }
}

}  // namespace molrun::execution
