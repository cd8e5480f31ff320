#include "host/machine.hpp"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "host/cores.hpp"
#include "host/sysfs.hpp"
#include "support/text.hpp"

namespace molrun::host {
namespace {

// Version 2 keeps "QUOTA PERIOD" in one file, version 1 in two. No limit is "max" or -1.
std::optional<int> quota_of(const fs::path& cgroup) {
  std::string text;
  for (const char* file : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
    text += read_if_readable(cgroup / file).value_or("");
  }
  const Strings numbers = words(text);
  if (numbers.size() != 2) return std::nullopt;
  const std::int64_t quota = parse_integer(numbers[0]).value_or(0);
  const std::int64_t period = parse_integer(numbers[1]).value_or(0);
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::clamp<std::int64_t>(quota / period, 1, 1 << 20));
}

// What is left below its limit, counting the files that it has cached.
std::optional<std::int64_t> room_in(const fs::path& cgroup) {
  const auto limit = parse_integer(
      read_attribute(cgroup / (is_present(cgroup / "memory.max") ? "memory.max" : "memory.limit_in_bytes")));
  if (!limit) return std::nullopt;
  const Fields use(read_attribute(cgroup / "memory.stat"), ' ');
  return *limit - parse_integer(use.text("anon") + use.text("total_rss")).value_or(0);
}

// The least that `read` gives for the controller's cgroup and its ancestors.
template <typename Number>
std::optional<Number> tightest_of(const std::string& controller, const std::string& membership,
                                  const fs::path& root, std::optional<Number> (*read)(const fs::path&)) {
  std::optional<Number> tightest;
  for (const std::string& line : split(membership, '\n')) {
    const Strings fields = split(line, ':');  // id, controllers, path
    if (fields.size() < 3 || (!fields[1].empty() && !is_one_of(controller, split(fields[1], ',')))) continue;
    fs::path group = fs::path(join({fields.begin() + 2, fields.end()}, ":")).relative_path();
    for (bool more = true; more; group = group.parent_path()) {
      if (const auto limit = read(root / fields[1] / group)) {
        tightest = std::min(*limit, tightest.value_or(*limit));
      }
      more = !group.empty();
    }
  }
  return tightest;
}

}  // namespace

std::optional<int> cgroup_cpu_quota(const std::string& membership, const fs::path& root) {
  return tightest_of("cpu", membership, root, quota_of);
}

std::optional<std::int64_t> cgroup_free_bytes(const std::string& membership, const fs::path& root) {
  return tightest_of("memory", membership, root, room_in);
}

std::uint64_t usable_bytes() {
  const auto in_cgroup =
      cgroup_free_bytes(read_if_readable("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup");
  auto bytes = static_cast<std::uint64_t>(
      std::clamp<std::int64_t>(in_cgroup.value_or(INT64_MAX), 0, read_load().free_bytes));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    // The program, and each thread's stack and heap, take addresses too.
    if (::getrlimit(resource, &limit) == 0) bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur / 2);
  }
  return bytes;
}

std::string host_name() {
  utsname names{};
  ::uname(&names);
  return names.nodename;
}

Load read_load() {
  const std::string kilobytes = Fields(read_attribute("/proc/meminfo"), ':').text("MemAvailable");
  Load load{.free_bytes = 1024 * parse_integer(split(kilobytes, ' ')[0]).value_or(0)};
  ::getloadavg(&load.busy_cpus, 1);
  return load;
}

Machine read_machine() {
  utsname names{};
  ::uname(&names);
  const auto online = static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN));
  const auto quota = cgroup_cpu_quota(read_if_readable("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup");
  const Fields os_release(read_attribute("/etc/os-release"), '=');
  // Reading all of cpuinfo asks every CPU for its frequency, which is slow on a large node.
  const Fields first_cpu(read_head("/proc/cpuinfo", 1024), ':');
  return {.host = names.nodename,
          .os = replace_all(os_release.text("PRETTY_NAME"), "\"", ""),
          .kernel = join({names.release, names.machine}, " "),
          .cpu_model = first_cpu.text("model name"),
          .cpus = online,
          .usable_cpus = std::min(static_cast<int>(allowed_cpus().size()), quota.value_or(online)),
          .memory_bytes = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE))};
}

}  // namespace molrun::host
