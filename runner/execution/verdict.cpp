#include "execution/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "report/analyses/analysis_report.hpp"
#include "support/excerpt.hpp"
#include "support/signals.hpp"
#include "support/time.hpp"

namespace molrun::execution {
namespace {

constexpr std::size_t most_rows = 200;
constexpr std::size_t longest_row = 2000;

void check_exit_code(const plan::Step& step, int code, const fs::path& log,
                     const runtimes::Runtime& runtime) {
  if (code == 0) return;
  if (step.time_limit_seconds > 0 && code == 124) {
    fail(Fault::work, fmt::format("it gave no answer within {} s", step.time_limit_seconds));
  }
  if (!step.is_analysis) runtime.require_started(step.command.argv.front(), code, read_tail(log, 4096));
  if (code > 128 && code < 128 + SIGRTMIN) {
    fail(Fault::work, fmt::format("exit code {} ({})", code, signal_name(code - 128)),
         code == 128 + SIGKILL ? "unless someone killed it, it probably ran out of memory" : "");
  }
  fail(Fault::work, fmt::format("exit code {}", code));
}

void require_output(const fs::path& output, const fs::path& folder) {
  if (!is_present(folder / output)) {
    fail(Fault::work, "it exited with 0, but did not write " + output.string());
  }
}

Value read_metric(const plan::MetricRule& rule, const fs::path& file, const fs::path& folder) {
  require_output(file, folder);
  std::optional<std::string> last;
  for_each_line(folder / file, [&](std::string_view line) {
    if (auto match = rule.pattern.find_in(line)) last = std::move(match);
  });
  if (!last) {
    fail(Fault::work, fmt::format("it exited with 0, but gave no {}: no line of {} matches '{}'", rule.name,
                                  file.string(), rule.pattern.expression()));
  }
  if (rule.is_text) return *last;
  const auto number = parse_numeric(trim(*last));
  if (!number) {
    fail(Fault::work, fmt::format("{} is '{}', which is not a number", rule.name, *last),
         "if it is meant to be text, give the metric type: string");
  }
  return *number;
}

report::Section read_table(const plan::TableRule& rule, const fs::path& folder) {
  require_output(rule.file, folder);
  report::Section section{.title = rule.title};
  Table& table = section.table;
  for_each_line(folder / rule.file, [&](std::string_view line) {
    Strings cells = split(printable(line.substr(0, longest_row)), '\t');
    if (table.header.empty()) {
      table.header = cells;
    } else if (table.rows.size() < most_rows) {
      cells.resize(table.header.size());
      table.rows.push_back(cells);
    } else {
      section.note = fmt::format("The first {} rows of {}.", most_rows, rule.file.string());
    }
  });
  return section;
}

void add_analysis(const std::string& name, const fs::path& folder, AttemptResult& result) {
  report::AnalysisReport summary = report::load_summary(folder / name);
  result.metrics.merge(summary.metrics);
  for (report::Section& section : summary.document.sections) {
    report::move_into(name, section);
    result.tables.push_back(section);
  }
}

void add_versions(const fs::path& log, Values& metrics) {
  const std::string start = "version of ";
  for (const std::string& line : split(printable(read_head(log, 8192)), '\n')) {
    const std::size_t colon = line.find(": ");
    if (!line.starts_with(start) || colon == std::string::npos) continue;
    metrics[lower_case(line.substr(start.size(), colon - start.size())) + "_version"] =
        line.substr(colon + 2);
  }
}

void check_memory(const AttemptExit& exit, const plan::Enrolment& rules) {
  if (exit.excess_bytes == 0) return;
  fail(Fault::work,
       fmt::format("it was stopped, since {} allows each student {} of memory", rules.course,
                   plan::describe_memory(rules.most_bytes)),
       fmt::format("your runs were using {}; try a smaller input, or one run at a time",
                   plan::describe_memory(exit.excess_bytes)));
}

void add_circumstances(const AttemptStart& start, const AttemptExit& exit, Values& metrics) {
  metrics["seconds"] = seconds_of(start, exit);
  if (exit.gpus.empty()) return;
  metrics["gpus_are"] = std::string(exit.gpus.front().is_partition ? "partitions" : "cards");
  metrics["gpus_shared"] = std::ranges::any_of(exit.gpus, &host::GpuUsage::is_shared);
}

}  // namespace

AttemptResult judge(const plan::Step& step, const Attempt& attempt, const plan::Task& task,
                    const catalog::Catalog& catalog) {
  const AttemptExit exit = attempt.exit().value();
  const fs::path& folder = task.facts.folder;
  if (exit.stopped) return {.status = *exit.stopped};
  const fs::path log = plan::log_of(step.name);
  try {
    check_memory(exit, task.request.enrolment);
    check_exit_code(step, exit.exit_code.value_or(1), folder / log, *plan::execution_of(task, step).runtime);
    for (const fs::path& output : step.outputs) {
      require_output(output, folder);
      // After a power cut, the step would otherwise count as done with an empty file.
      flush_to_disk(folder / output);
    }
    Values metrics = step.read_result ? step.read_result(folder) : Values{};
    for (const plan::MetricRule& rule : step.metrics) {
      metrics[rule.name] = read_metric(rule, rule.file.empty() ? log : rule.file, folder);
    }
    if (step.logs_versions) add_versions(folder / log, metrics);
    if (step.is_timing) add_circumstances(attempt.start(), exit, metrics);
    if (const auto& load = exit.other_load) {
      metrics.insert(
          {{plan::other_load_metric, load->cpus}, {plan::cpus_shared_metric, load->is_disturbing}});
    }
    AttemptResult result{.status = Status::succeeded, .metrics = metrics};
    if (step.is_analysis) add_analysis(step.name, folder, result);
    for (const plan::TableRule& rule : step.tables) result.tables.push_back(read_table(rule, folder));
    return result;
  } catch (const Error& error) {
    Problem problem = error.problem();
    problem.message = fmt::format("step '{}' failed: {}", step.name, problem.message);
    if (problem.excerpt.empty()) problem.excerpt = excerpt_of_file(folder / log);
    if (problem.hint.empty()) problem.hint = "the whole log is " + (folder / log).string();
    // A program that a signal kills leaves no word of it in its log.
    const std::string ending = exit.exit_code == 128 + SIGILL ? "\n(exit code 132 stands for SIGILL)" : "";
    problem = catalog::diagnose(problem, read_tail(folder / log, std::size_t{1} << 20U) + ending,
                                catalog.signatures());
    return {.status = Status::failed, .error = problem, .machine_at_fault = error.fault() == Fault::machine};
  }
}

}  // namespace molrun::execution
