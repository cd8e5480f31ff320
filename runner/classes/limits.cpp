#include "classes/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "support/pattern.hpp"
#include "support/time.hpp"

namespace molrun::classes {
namespace {

// A kind of processor that a class may limit.
struct Resource {
  const char* option;
  const char* noun;
  std::optional<int> plan::Request::*asked;
  std::optional<int> plan::Enrolment::*most;
};

constexpr std::array limited_resources{
    Resource{"gpus", "GPU", &plan::Request::gpus, &plan::Enrolment::most_gpus},
    Resource{"cpus", "CPU", &plan::Request::cpus, &plan::Enrolment::most_cpus}};

std::int64_t largest_of(const plan::Request& request, const std::string& name, std::int64_t unswept) {
  const plan::Axis* axis = find_named(request.sweep, name);
  if (axis == nullptr) return unswept;
  std::int64_t largest = 0;
  for (const std::string& value : axis->values) {
    largest = std::max(largest, parse_integer(value).value_or(unswept));
  }
  return largest;
}

// The most that the run holds at any time, on all its nodes.
std::int64_t most_held(const plan::Request& request, const Resource& resource) {
  return largest_of(request, resource.option, (request.*resource.asked).value_or(0)) *
         largest_of(request, "nodes", request.nodes.value_or(1));
}

void require_room_for(const Resource& resource, const plan::Request& asked,
                      const std::vector<execution::Record>& live_runs) {
  const plan::Enrolment& rules = asked.enrolment;
  const std::optional<int> most = rules.*resource.most;
  std::int64_t total = most_held(asked, resource);
  if (!most || total == 0) return;
  Strings others;
  for (const execution::Record& other : live_runs) {
    const std::int64_t held = most_held(other.request, resource);
    if (!execution::is_live(other.status) || other.request.enrolment.course != rules.course || held == 0) {
      continue;
    }
    total += held;
    others.push_back(other.id);
  }
  if (total <= *most) return;
  fail(Fault::usage,
       fmt::format("{} allows each student {} at a time, and that would be {}", rules.course,
                   count_of(*most, resource.noun), total),
       others.empty() ? "ask for fewer"
                      : "wait for your other run, or stop it: molrun cancel " + others.front());
}

}  // namespace

std::int64_t parse_memory(const std::string& text) {
  const std::string plain = upper_case(replace_all(text, " ", ""));
  const auto amount = Pattern(R"(^(\d{1,7}(?:\.\d+)?)(?:[KMGT](?:I?B)?)?$)").find_in(plain);
  if (!amount) return 0;
  const std::size_t power = plain == *amount ? 2 : 1 + std::string_view("KMGT").find(plain[amount->size()]);
  return std::llround(std::min(1e18, parse_number(*amount).value_or(0) * std::pow(1024.0, power)));
}

std::string describe_limits(const plan::Enrolment& rules) {
  Strings parts;
  for (const Resource& resource : limited_resources) {
    if (const auto most = rules.*resource.most) parts.push_back(count_of(*most, resource.noun));
  }
  if (rules.most_bytes > 0) parts.push_back(plan::describe_memory(rules.most_bytes) + " of memory");
  if (rules.most_minutes > 0) parts.push_back(count_of(rules.most_minutes, "minute") + " a run");
  return join(parts, ", ");
}

void require_class_limits(const plan::Request& request) {
  const plan::Enrolment& rules = request.enrolment;
  for (const Resource& resource : limited_resources) {
    if (const auto most = rules.*resource.most; most && most_held(request, resource) > *most) {
      fail(Fault::usage, rules.course + " allows each student " + count_of(*most, resource.noun),
           *most == 0
               ? fmt::format("run it on CPUs, with --{} 0", resource.option)
               : fmt::format("ask for at most that many with --{0}, or in --sweep {0}=...", resource.option));
    }
  }
  if (exceeds_class_time(request)) {
    fail(Fault::usage, rules.course + " allows a job " + count_of(rules.most_minutes, "minute"),
         "leave out --time");
  }
  if (exceeds_class_memory(request)) {
    fail(Fault::usage,
         rules.course + " allows each student " + plan::describe_memory(rules.most_bytes) + " of memory",
         "leave out --memory");
  }
}

void keep_to_class_cpus(plan::Request& request) {
  const std::optional<int> most = request.enrolment.most_cpus;
  if (!most || request.cpus || find_named(request.sweep, "cpus") != nullptr) return;
  request.cpus =
      plan::uses_queue(request)
          ? std::max(1, *most / static_cast<int>(largest_of(request, "nodes", request.nodes.value_or(1))))
          : std::min(*most, host::read_machine().usable_cpus);
}

bool limits_runs_together(const plan::Request& request) {
  return request.enrolment.most_gpus || request.enrolment.most_cpus;
}

void require_room_in_class(const plan::Request& asked, const std::vector<execution::Record>& live_runs) {
  for (const Resource& resource : limited_resources) require_room_for(resource, asked, live_runs);
}

bool exceeds_class_time(const plan::Request& request) {
  const std::int64_t limit = request.enrolment.most_minutes;
  return limit > 0 && plan::uses_queue(request) &&
         catalog::minutes_of(request.slurm).value_or(INT64_MAX) > limit;
}

// To Slurm, 0 is all the node's memory.
bool exceeds_class_memory(const plan::Request& request) {
  const std::int64_t limit = request.enrolment.most_bytes;
  const std::int64_t asked = parse_memory(variable(request.slurm.values, "memory"));
  return limit > 0 && plan::uses_queue(request) && (asked == 0 || asked > limit);
}

Strings time_warnings(const plan::Request& request, double estimated_seconds) {
  constexpr double margin = 4;  // the estimates are rough
  const plan::Enrolment& rules = request.enrolment;
  if (rules.most_minutes == 0 || estimated_seconds < margin * 60 * static_cast<double>(rules.most_minutes)) {
    return {};
  }
  return {
      fmt::format("this run would take very roughly {}, and {} stops a run after {}; check its length and "
                  "that length's unit",
                  format_duration(estimated_seconds), rules.course, count_of(rules.most_minutes, "minute"))};
}

Problem time_limit_problem(const plan::Request& request) {
  const plan::Enrolment& rules = request.enrolment;
  return {rules.course + " allows a run " + count_of(rules.most_minutes, "minute") + " at a time",
          "molrun resume continues it"};
}

bool runs_one_at_a_time(const plan::Request& request) {
  return request.enrolment.most_gpus > 0 || request.enrolment.most_cpus;
}

}  // namespace molrun::classes
