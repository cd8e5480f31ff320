// Moments and durations, for records and for people.
#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>
#include <string>

namespace molrun {
inline namespace support {

// Now, in UTC, as "2026-01-31T09:30:00.250Z". Such texts sort by time.
std::string timestamp();
std::string timestamp(const timespec& moment);

// The seconds from one timestamp to another; 0 if either is not a timestamp.
double seconds_between(const std::string& earlier, const std::string& later);

// The same, but 0 where the clock was set back or differs between machines.
inline double duration_between(const std::string& start, const std::string& end) {
  return std::max(0.0, seconds_between(start, end));
}

// "2026-01-31 09:30:00" in this machine's time zone.
std::string local_time(const std::string& stamp);

// "0.4 s", "42 s", "3 min 20 s", "2 h 5 min".
std::string format_duration(double seconds);

// Measures the time since its construction. Setting the system clock does not affect it.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace support
}  // namespace molrun
