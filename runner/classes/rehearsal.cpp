#include "classes/rehearsal.hpp"

#include <algorithm>
#include <list>

#include "support/hash.hpp"

namespace molrun::classes {

void note_preparation(const fs::path& rehearsal, double seconds) {
  write_file(rehearsal / "preparations" / random_hex(12), support::to_text(seconds));
}

double seconds_of_preparation(const fs::path& rehearsal) {
  double seconds = 0;
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(rehearsal / "preparations", absent)) {
    seconds += parse_number(read_file(file)).value_or(0);
  }
  return seconds;
}

ClassTime simulate_class(const std::vector<Stage>& stages, int students, int cpus, int gpus) {
  if (stages.empty()) return {};
  const auto needs_of = [&](std::size_t stage) {
    return std::pair(std::min(stages[stage].cpus, cpus), std::min(stages[stage].gpus, gpus));
  };
  // Students are alike, so each is only the stage that it has come to.
  std::list<std::size_t> waiting(static_cast<std::size_t>(students), 0);
  std::multimap<double, std::size_t> running;  // by the time at which it ends
  std::pair free{cpus, gpus};
  std::vector<double> ends;
  for (double now = 0; !waiting.empty() || !running.empty();) {
    for (auto student = waiting.begin(); student != waiting.end() && free.first > 0;) {
      const auto [needed_cpus, needed_gpus] = needs_of(*student);
      if (needed_gpus > free.second) {  // one who waits for a GPU does not hold up those who need none
        ++student;
        continue;
      }
      if (needed_cpus > free.first) break;
      free = {free.first - needed_cpus, free.second - needed_gpus};
      running.emplace(now + stages[*student].seconds, *student);
      student = waiting.erase(student);
    }
    const auto ended = running.extract(running.begin());
    now = ended.key();
    free = {free.first + needs_of(ended.mapped()).first, free.second + needs_of(ended.mapped()).second};
    ended.mapped() + 1 < stages.size() ? waiting.push_back(ended.mapped() + 1) : ends.push_back(now);
  }
  return {ends.front(), ends.back()};
}

}  // namespace molrun::classes
