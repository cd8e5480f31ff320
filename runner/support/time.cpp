#include "support/time.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <ctime>
#include <optional>

#include "support/text.hpp"

namespace molrun {
inline namespace support {
namespace {

std::optional<double> since_epoch(const std::string& stamp) {
  std::tm parts{};
  const char* rest = ::strptime(stamp.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr) return std::nullopt;
  return static_cast<double>(::timegm(&parts)) + parse_number(split(rest, 'Z')[0]).value_or(0);
}

}  // namespace

std::string timestamp() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  return timestamp(now);
}

std::string timestamp(const timespec& moment) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z", fmt::gmtime(moment.tv_sec), moment.tv_nsec / 1'000'000);
}

double seconds_between(const std::string& earlier, const std::string& later) {
  const auto from = since_epoch(earlier);
  const auto to = since_epoch(later);
  return from && to ? std::round((*to - *from) * 1000) / 1000 : 0;
}

std::string local_time(const std::string& stamp) {
  const auto moment = since_epoch(stamp);
  if (!moment) return stamp;
  const auto whole = static_cast<std::time_t>(*moment);
  std::tm parts{};
  return fmt::format("{:%Y-%m-%d %H:%M:%S}", *::localtime_r(&whole, &parts));
}

std::string format_duration(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

}  // namespace support
}  // namespace molrun
