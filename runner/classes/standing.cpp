#include "classes/standing.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "support/pattern.hpp"
#include "support/time.hpp"

namespace molrun::classes {
namespace {

const std::string& last_moment_of(const execution::Record& record) {
  return record.ended.empty() ? record.started : record.ended;
}

bool is_in(const Period& period, const std::string& stamp) {
  const std::string time = local_time(stamp);
  return time >= period.since && time.substr(0, period.until.size()) <= period.until;
}

// Each run as it is now, and as it was when it succeeded; the latest first.
std::vector<execution::Record> versions_in(const Period& period, const StudentFiles& files) {
  std::vector<execution::Record> versions = files.successes;
  std::ranges::copy_if(files.runs, std::back_inserter(versions), [&](const execution::Record& run) {
    return run.status != execution::Status::succeeded ||
           std::ranges::count(files.successes, run.id, &execution::Record::id) == 0;
  });
  std::erase_if(versions, [&](const execution::Record& run) { return !is_in(period, last_moment_of(run)); });
  std::ranges::sort(versions, std::greater(), last_moment_of);
  return versions;
}

// Without the folders of its paths, so that one error reads the same for every student.
std::string in_common_words(const Problem& problem) {
  const std::string cause = problem.cause.empty() ? split(trim(problem.excerpt), '\n').back() : problem.cause;
  Strings parts = words(problem.message + (cause.empty() ? "" : ": " + cause));
  for (std::string& word : parts) {
    if (const std::size_t slash = word.find('/'); slash == 0 || (slash == 1 && std::ispunct(word[0]) != 0)) {
      word.erase(slash, word.rfind('/') + 1 - slash);
    }
  }
  return join(parts, " ");
}

void find_activity(const std::optional<Refusal>& refusal, Standing& standing) {
  using execution::Status;
  const auto live = std::ranges::find_if(standing.runs, execution::is_live, &execution::Record::status);
  const auto last = live != standing.runs.end() ? live : standing.runs.begin();
  if (refusal && live == standing.runs.end() &&
      (standing.runs.empty() || refusal->time > last_moment_of(*last))) {
    standing.activity = Activity::stuck;
    standing.detail = in_common_words(refusal->problem);
    standing.fix = refusal->problem.hint;
    standing.since = refusal->time;
    return;
  }
  if (standing.runs.empty()) return;
  standing.since = last_moment_of(*last);
  const bool has_failed = last->status == Status::failed || last->status == Status::interrupted;
  const bool has_stopped_after_success = last->status == Status::cancelled && !standing.hand_ins.empty();
  standing.activity = has_failed                                                       ? Activity::stuck
                      : last->status == Status::succeeded || has_stopped_after_success ? Activity::finished
                                                                                       : Activity::working;
  if (standing.activity != Activity::finished) standing.detail = why_unfinished(*last);
  if (last->error) standing.fix = last->error->hint;
}

}  // namespace

std::string parse_moment(const std::string& text) {
  std::string plain = replace_all(std::string(trim(text)), "T", " ");
  if (plain.size() > 12 && plain[12] == ':') plain.insert(11, "0");
  static const Pattern moment(R"(^\d{4}-\d\d-\d\d( ([01]\d|2[0-3])(:[0-5]\d){1,2})?$)", Pattern::Use::match);
  const auto is_in_calendar = [&] {
    return (std::chrono::year(std::stoi(plain)) / std::stoi(plain.substr(5)) / std::stoi(plain.substr(8)))
        .ok();
  };
  if (!moment.matches(plain) || !is_in_calendar()) {
    fail(Fault::usage, "'" + text + "' is not a date", "write it as 2027-01-31, or as '2027-01-31 14:00'");
  }
  return plain;
}

std::vector<Standing> standings_of(std::map<std::string, StudentFiles> files, const Strings& roster,
                                   const Period& period) {
  const Strings joined = keys_of(files);
  for (const std::string& student : roster) files.try_emplace(student);
  std::vector<Standing> standings;
  for (auto& [student, own] : files) {
    Standing& standing =
        standings.emplace_back(Standing{student, std::ranges::binary_search(joined, student)});
    std::set<std::string> seen;
    for (const execution::Record& run : versions_in(period, own)) {
      if (seen.insert(run.id).second) standing.runs.push_back(run);
      if (run.status == execution::Status::succeeded) standing.hand_ins.try_emplace(run.recipe.name, run);
    }
    if (own.refusal && !is_in(period, own.refusal->time)) own.refusal.reset();
    find_activity(own.refusal, standing);
  }
  return standings;
}

std::string why_unfinished(const execution::Record& record) {
  if (record.status == execution::Status::interrupted) {
    return "the run was interrupted, as by a logout; molrun resume continues it";
  }
  if (record.waiting) return record.waiting->text;
  if (record.error) return in_common_words(*record.error);
  const auto step =
      std::ranges::find(record.steps, execution::Status::running, &execution::StepRecord::status);
  if (step != record.steps.end()) return "in step " + step->name;
  return record.status == execution::Status::paused ? record.headline : to_text(record.status);
}

}  // namespace molrun::classes
