#include "execution/record.hpp"

#include <array>

#include "support/time.hpp"

namespace molrun::execution {

std::string to_text(Status status) {
  return std::array{"queued",    "running",     "succeeded", "failed",
                    "cancelled", "interrupted", "paused",    "skipped"}
      .at(static_cast<std::size_t>(status));
}

std::optional<Status> parse_status(std::string_view text) {
  for (int index = 0; index <= static_cast<int>(Status::skipped); ++index) {
    if (to_text(static_cast<Status>(index)) == text) return static_cast<Status>(index);
  }
  return std::nullopt;
}

double seconds_of(const AttemptStart& start, const AttemptExit& exit) {
  return exit.seconds.value_or(duration_between(start.started, exit.ended));
}

}  // namespace molrun::execution
