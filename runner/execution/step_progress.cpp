#include "execution/step_progress.hpp"

#include <fmt/core.h>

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

}  // namespace

std::string StepProgress::describe(const plan::Step& step, const fs::path& folder) {
  const Strings lines = recent_lines(folder / plan::log_of(step.name));
  const double age = age_.seconds();
  if (const auto fraction = step.progress ? latest_fraction(*step.progress, lines) : std::nullopt;
      fraction && fraction != fraction_) {
    fraction_ = fraction;
    if (const auto left = forecast_.seconds_left(*fraction, age)) finish_ = age + *left;
  }
  const std::string so_far = fmt::format("{}: {}", step.name, format_duration(age));
  if (!fraction_) return lines.empty() ? so_far : so_far + ": " + std::string(trim(lines.back()));
  const std::string left = finish_ > age ? ", " + format_duration(*finish_ - age) + " left" : "";
  return fmt::format("{}, {:.0f}% done{}", so_far, 100 * *fraction_, left);
}

}  // namespace molrun::execution
