#include "execution/step_progress.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/excerpt.hpp"

namespace molrun::execution {
namespace {

std::optional<double> latest_fraction(const plan::ProgressRule& rule, const Strings& lines) {
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const auto done = parse_number(rule.pattern.find_in(*line).value_or(""));
    if (done && *done >= 0 && *done <= rule.total) return *done / rule.total;
  }
  return std::nullopt;
}

std::string time_left_of(const Progress& progress) {
  return progress.seconds_left >= 1 ? "; about " + format_duration(*progress.seconds_left) + " left" : "";
}

std::optional<Progress> progress_of_steps(const std::vector<StepRecord>& steps) {
  const auto step = std::ranges::find(steps, Status::running, &StepRecord::status);
  if (step == steps.end()) return std::nullopt;
  Progress progress = step->progress.value_or(Progress{});
  std::string text = fmt::format("step {} of {} ({})", step - steps.begin() + 1, steps.size(), step->name);
  if (!progress.text.empty()) {  // of a child run, which knows nothing of the steps after it
    text += ", " + progress.text;
    if (step + 1 != steps.end()) progress.seconds_left.reset();
  } else if (progress.fraction) {
    text += fmt::format(" is {:.0f}% done{}", 100 * *progress.fraction, time_left_of(progress));
  }
  progress.text = text;
  return progress;
}

// It takes each point to last as long as the others, and as many to run at once as do now.
Progress progress_of_points(const std::vector<PointRecord>& points) {
  double whole_seconds = 0;  // of the points whose length is known or can be foreseen
  int known = 0;
  for (const PointRecord& point : points) {
    const auto left = point.progress.value_or(Progress{}).seconds_left;
    if (point.seconds <= 0 || (point.status != Status::succeeded && !left)) continue;
    whole_seconds += point.seconds + left.value_or(0);
    ++known;
  }
  const double usual = whole_seconds / std::max(known, 1);
  const auto running = std::ranges::count(points, Status::running, &PointRecord::status);
  const auto ended =
      std::ranges::count_if(points, [](const PointRecord& point) { return !is_live(point.status); });
  double seconds = 0;
  for (const PointRecord& point : points) {
    if (!is_live(point.status)) continue;
    const double spent = point.status == Status::running ? point.seconds : 0;
    seconds += point.progress.value_or(Progress{}).seconds_left.value_or(std::max(0.0, usual - spent));
  }
  Progress progress{static_cast<double>(ended) / static_cast<double>(points.size())};
  if (known > 0) progress.seconds_left = std::round(seconds / std::max(1.0, static_cast<double>(running)));
  progress.text = fmt::format("{} of {} ended, {} running{}", ended, count_of(std::ssize(points), "point"),
                              running, time_left_of(progress));
  return progress;
}

}  // namespace

std::string StepProgress::describe(const plan::Step& step, const fs::path& folder) {
  const Strings lines = recent_lines(folder / plan::log_of(step.name));
  const double age = age_.seconds();
  if (const auto fraction = step.progress ? latest_fraction(*step.progress, lines) : std::nullopt;
      fraction && fraction != fraction_) {
    fraction_ = fraction;
    if (const auto left = forecast_.seconds_left(*fraction, age)) {
      finish_ = age + *left;
      if (*fraction < 1) {
        later_seconds_ = *left / (1 - *fraction) * step.progress->later / step.progress->total;
      }
    }
  }
  const std::string so_far = fmt::format("{}: {}", step.name, format_duration(age));
  if (!fraction_) return lines.empty() ? so_far : so_far + ": " + std::string(trim(lines.back()));
  const std::string left = finish_ > age ? ", " + format_duration(*finish_ - age) + " left" : "";
  const std::string later = later_seconds_ >= 1 ? ", then about " + format_duration(later_seconds_) : "";
  return fmt::format("{}, {:.0f}% done{}{}", so_far, 100 * *fraction_, left, later);
}

void StepProgress::save(const Attempt& attempt) {
  const double age = age_.seconds();
  // If the run has been moved or deleted, its folder must not come back.
  if (fraction_ == saved_fraction_ || age < next_save_ || !is_present(attempt.folder())) return;
  saved_fraction_ = fraction_;
  next_save_ = age + std::clamp(age / 50, 1.0, 30.0);
  try {
    attempt.write(
        Progress{fraction_, finish_ ? std::optional(*finish_ - age + later_seconds_) : std::nullopt});
  } catch (const Error& error) {
    log_detail(error.what());
  }
}

std::optional<Progress> progress_of(const Record& record) {
  if (record.status != Status::running) return std::nullopt;
  return record.points.empty() ? progress_of_steps(record.steps) : progress_of_points(record.points);
}

}  // namespace molrun::execution
