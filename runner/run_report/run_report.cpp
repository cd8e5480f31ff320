#include "run_report/run_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "execution/reproduction.hpp"
#include "plan/sweep.hpp"
#include "report/numbers.hpp"
#include "run_report/metric_plots.hpp"
#include "run_report/scaling.hpp"
#include "support/console.hpp"
#include "support/time.hpp"

namespace molrun::run_report {
namespace {

Table table_of(const Values& values) {
  Table table;
  for (const auto& [name, value] : values) table.rows.push_back({name, report::for_display(value)});
  return table;
}

void add(report::Document& document, report::Section section) {
  if (!section.table.rows.empty() || !section.code.empty() || !section.view.empty() ||
      !section.findings.empty()) {
    document.sections.push_back(std::move(section));
  }
}

void add_detail(report::Document& document, report::Section section) {
  section.is_detail = true;
  add(document, std::move(section));
}

std::string describe_cpus(const host::Machine& machine) {
  return fmt::format("{}, {} of {} usable", machine.cpu_model, machine.usable_cpus,
                     count_of(machine.cpus, "CPU"));
}

report::Section steps_section(const execution::Record& record) {
  Table table{.header = {"step", "status", "time", "exit code", "log"}};
  Strings links;
  for (const execution::StepRecord& step : record.steps) {
    table.rows.push_back({step.name,
                          step.status == execution::Status::skipped ? "not run" : to_text(step.status),
                          step.seconds > 0 ? format_duration(step.seconds) : "",
                          step.exit_code ? std::to_string(*step.exit_code) : "",
                          step.folder.empty() ? step.log : step.folder / "report.html"});
    links.push_back(step.attempt > 0 ? table.rows.back().back() : "");
  }
  return {.title = "Steps", .table = table, .links = links};
}

template <typename Number>
std::string figure(const std::optional<Number>& number, const char* format) {
  return number ? fmt::format(fmt::runtime(format), static_cast<double>(*number)) : "-";
}

report::Section gpus_section(const execution::Record& record) {
  report::Section section{.title = "GPUs",
                          .table = {.header = {"step", "GPU", "model", "mean load", "peak load",
                                               "peak memory", "mean power", "energy"}}};
  for (const execution::StepRecord& step : record.steps) {
    for (const host::GpuUsage& gpu : step.gpus) {
      section.table.rows.push_back(
          {step.name, std::to_string(gpu.index), gpu.model, figure(gpu.mean_busy_percent, "{:.0f}%"),
           figure(gpu.peak_busy_percent, "{:.0f}%"),
           gpu.peak_vram_bytes ? gibibytes(*gpu.peak_vram_bytes) : "-", figure(gpu.mean_watts, "{:.0f} W"),
           gpu.joules ? fmt::format("{:.2f} Wh", *gpu.joules / 3600) : "-"});
      if (gpu.is_shared) section.table.rows.back()[2] += ", shared with other work";
      if (gpu.is_partition) {
        section.note = "For a partition, load, power and energy are those of the whole card.";
      }
    }
  }
  return section;
}

report::Section jobs_section(const execution::Record& record) {
  Table table{.header = {"job", "state", "resources", "steps", "log"}};
  std::vector<execution::Job> jobs = record.image_jobs;
  for (execution::Job& job : jobs) job.handed_on = !record.jobs.empty() && record.jobs.front().begun;
  jobs.insert(jobs.end(), record.jobs.begin(), record.jobs.end());
  for (const execution::Job& job : jobs) {
    std::string state = lower_case(job.state) + (job.reason.empty() ? "" : " (" + job.reason + ")");
    if (job.handed_on || record.status == execution::Status::succeeded) state = "completed";
    if (job.requeues > 0) state += ", queued again " + count_of(job.requeues, "time");
    const std::string id =
        job.slices.empty() ? job.id : fmt::format("{} to {}", job.slices.front().id, job.slices.back().id);
    table.rows.push_back({id + (job.index ? "_" + std::to_string(*job.index) : ""), state,
                          describe_resources(job), join(job.steps, ", "), job.log});
  }
  return {.title = "Jobs", .table = table};
}

report::Section points_section(const execution::Record& record, std::size_t most_rows) {
  report::Section section{.title = "Points", .table = points_table(record, report::for_display)};
  for (const execution::PointRecord& point : record.points) {
    section.links.push_back(execution::is_live(point.status) ? "" : point.folder / "report.html");
  }
  if (section.table.rows.size() <= most_rows) return section;
  section.table.rows.resize(most_rows);
  section.note = fmt::format("The first {}. All are in sweep.csv once the sweep has ended.", most_rows);
  return section;
}

report::Section error_section(const execution::Record& record) {
  return {.title = "What went wrong", .code = record.error ? format_problem(*record.error) : ""};
}

report::Section inputs_section(const execution::Record& record) {
  Table table{.header = {"input", "source", "SHA-256"}};
  for (const execution::InputRecord& input : record.inputs) {
    table.rows.push_back({input.name, input.source, input.sha256});
  }
  return {.title = "Inputs", .table = table};
}

report::Section setting_section(const execution::Record& record) {
  const host::Machine& machine = record.machine;
  Table table{.rows = {{"host", machine.host},
                       {"processor", describe_cpus(machine)},
                       {"memory", gibibytes(static_cast<std::int64_t>(machine.memory_bytes))},
                       {"system", machine.os + ", Linux " + machine.kernel},
                       {"runtime", record.runtime},
                       {"image", record.image.reference},
                       {"image id", record.image.id.value_or("")},
                       {"molrun", record.molrun}}};
  for (const auto& [name, image] : record.step_images) {
    table.rows.insert(table.rows.end() - 1,
                      {{"image " + name, image.reference}, {"id of image " + name, image.id.value_or("")}});
  }
  std::erase_if(table.rows, [](const Strings& row) { return row[1].empty(); });
  return {.title = "Machine and software", .table = table};
}

report::Section commands_section(const execution::Record& record) {
  Strings blocks;
  for (const execution::StepRecord& step : record.steps) {
    if (step.attempt > 0) blocks.push_back("# " + step.name + "\n" + shell_line({step.argv, step.env}));
  }
  return {.title = "Commands", .code = join(blocks, "\n\n")};
}

report::Section side_by_side(const std::string& title, const std::vector<execution::Record>& records,
                             const std::function<Values(const execution::Record&)>& values_of) {
  std::vector<Values> columns;
  std::set<std::string> names;
  Table table{.header = {""}};
  for (const execution::Record& record : records) {
    table.header.push_back(record.id);
    for (const auto& entry : columns.emplace_back(values_of(record))) names.insert(entry.first);
  }
  for (const std::string& name : names) {
    Strings& row = table.rows.emplace_back(Strings{name});
    for (const Values& column : columns) {
      row.push_back(column.contains(name) ? report::for_display(column.at(name)) : "");
    }
  }
  return {.title = title, .table = table};
}

bool has_results(const execution::Record& record) {
  return record.status == execution::Status::succeeded ||
         (!execution::is_live(record.status) &&
          std::ranges::count(record.points, execution::Status::succeeded, &execution::PointRecord::status) >
              0);
}

void add_agreement(report::Document& document, const plan::OriginalRun& first,
                   const plan::OriginalRun& second) {
  const execution::Agreement agreement = execution::compare(first, second);
  document.sections.push_back(
      {.title = "Against " + first.id, .note = agreement.verdict, .table = agreement.results});
  add(document, {.title = "What differs", .table = agreement.differences});
}

void add_scaling(report::Document& document, const execution::Record& record) {
  const auto scaling = scaling_of(record);
  if (!scaling) return;
  report::Section section{.title = "Scaling", .note = join(scaling->changes, "\n"), .table = scaling->table};
  report::drop_empty_columns(section.table, record.request.sweep.size());
  if (!scaling->advice.empty()) {
    const report::Trust trust = scaling->is_fair ? report::Trust::good : report::Trust::caution;
    section.findings = {{"Advice", trust, scaling->advice + "."}};
  }
  if (!scaling->plot.series.empty()) {
    document.files[section.pictures.emplace_back(scaling_plot)] = report::render_svg(scaling->plot);
  }
  add(document, section);
}

// What the run was given: its one target, or its first file.
std::string subject_of(const execution::Record& record) {
  if (record.request.targets.size() == 1) return ", of " + record.request.targets.front().name;
  const auto given = std::ranges::find_if(
      record.inputs, [&](const execution::InputRecord& input) { return record.params.contains(input.name); });
  return given == record.inputs.end() ? "" : ", of " + given->source.filename().string();
}

report::Document results_of(const execution::Record& record, std::size_t most_points) {
  const std::string age = record.seconds > 0 ? ", " + format_duration(record.seconds) : "";
  report::Document document{.title = record.recipe.name,
                            .subtitle = fmt::format("run {}, started {}{}{}", record.id,
                                                    local_time(record.started), age, subject_of(record)),
                            .status = to_text(record.status),
                            .headline = record.waiting    ? record.waiting->text
                                        : record.progress ? record.progress->text
                                                          : record.headline};
  std::ranges::copy_if(record.sections, std::back_inserter(document.sections), &report::Section::is_result);
  const bool compares_points = !document.sections.empty();
  for (const execution::StepRecord& step : record.steps) {
    for (const report::Section& table : step.tables) add(document, table);
  }
  for (const report::Section& section : record.sections) {
    if (!section.is_result) add(document, {.findings = section.findings});
  }
  if (record.rate && record.points.size() <= most_points) {
    add_scaling(document, record);
  } else if (!compares_points) {
    add(document, points_section(record, most_points));
  }
  Values metrics = record.metrics;
  if (record.rate) metrics.erase(plan::caveat_metric);  // the headline has it
  add(document, {.title = "Metrics", .table = table_of(metrics)});
  Table outputs;
  for (const auto& [name, path] : record.named_outputs) outputs.rows.push_back({name, path});
  add(document, {.title = "Outputs", .table = outputs});
  if (!execution::is_check(record)) add(document, gpus_section(record));  // its steps are too short to sample
  if (record.request.original && has_results(record)) {
    add_agreement(document, *record.request.original, execution::original_of(record));
  }
  return document;
}

}  // namespace

std::string describe_resources(const execution::Job& job) {
  return (job.points.empty() ? "" : count_of(std::ssize(job.points), "task") + " of ") +
         (job.nodes > 1 ? count_of(job.nodes, "node") + ", each " : "") + count_of(job.cpus, "CPU") +
         (job.billed_gpus > 0 ? " and " + count_of(job.billed_gpus, "GPU") : "");
}

std::string short_name_of(const execution::Record& record, const std::vector<execution::Record>& among) {
  const auto name_of = [](const execution::Record& each) { return each.folder.filename().string(); };
  return std::ranges::count(among, name_of(record), name_of) == 1 ? name_of(record) : record.id;
}

Table points_table(const execution::Record& record, std::string (*format)(const Value&)) {
  const Strings axes = names_of(record.request.sweep);
  std::set<std::string> metrics;
  for (const execution::PointRecord& point : record.points) {
    for (const auto& entry : point.metrics) metrics.insert(entry.first);
  }
  Table table{.header = {"point"}};
  append(table.header, axes);
  table.header.emplace_back("status");
  table.header.insert(table.header.end(), metrics.begin(), metrics.end());
  for (const execution::PointRecord& point : record.points) {
    Strings& row = table.rows.emplace_back(Strings{point.folder.filename()});
    for (const std::string& axis : axes) row.push_back(variable(point.values, axis));
    row.push_back(to_text(point.status) + (point.reason ? " (" + *point.reason + ")" : ""));
    for (const std::string& name : metrics) {
      row.push_back(point.metrics.contains(name) ? format(point.metrics.at(name)) : "");
    }
  }
  return table;
}

report::Document result_report(const execution::Record& record) { return results_of(record, 100); }

report::Document status_report(const execution::Record& record) {
  report::Document document = result_report(record);
  add(document, steps_section(record));
  add(document, jobs_section(record));
  add(document, error_section(record));
  return document;
}

report::Document full_report(const execution::Record& record) {
  report::Document document = results_of(record, 10'000);
  // The workload's other sections come before the table of metrics, and after the results in detail.
  std::vector<report::Section> others;
  std::ranges::remove_copy_if(record.sections, std::back_inserter(others), &report::Section::is_result);
  std::vector<report::Section>& sections = document.sections;
  sections.insert(std::ranges::find(sections, "Metrics", &report::Section::title), others.begin(),
                  others.end());
  if (record.error) sections.insert(sections.begin(), error_section(record));
  if (!record.points.empty() && !plan::is_batch(record.request)) {
    std::vector<Measurement> points;
    for (const execution::PointRecord& point : record.points) {
      Values& metrics = points.emplace_back(Measurement{point.values, point.metrics}).metrics;
      // How each point was launched has a table of its own.
      std::erase_if(metrics, [&](const auto& metric) {
        return record.rate && (record.rate->conditions.contains(metric.first) ||
                               is_one_of(metric.first, record.rate->details));
      });
    }
    add_metric_plots(document, points, record.rate ? record.rate->metric : "");
  }
  add_detail(document,
             {.title = "What ran at each point", .table = scaling_of(record).value_or(Scaling{}).conditions});
  add_detail(document, steps_section(record));
  add_detail(document, jobs_section(record));
  add_detail(document, {.title = "Parameters", .table = table_of(record.params)});
  add_detail(document, inputs_section(record));
  add_detail(document, setting_section(record));
  add_detail(document, commands_section(record));
  return document;
}

report::Document comparison_report(const std::vector<execution::Record>& records) {
  const auto outline = [](const execution::Record& record) {
    return Values{{"folder", record.folder.filename()}, {"recipe", record.recipe.name},
                  {"status", to_text(record.status)},   {"started", local_time(record.started)},
                  {"host", record.machine.host},        {"processor", record.machine.cpu_model},
                  {"runtime", record.runtime}};
  };
  report::Document document{.title = count_of(std::ssize(records), "run") + " side by side"};
  if (records.size() == 2 && records[0].recipe.name == records[1].recipe.name &&
      std::ranges::all_of(records, has_results)) {
    add_agreement(document, execution::original_of(records[0]), execution::original_of(records[1]));
  } else {
    add(document, side_by_side("Metrics", records, &execution::Record::metrics));
  }
  std::vector<Measurement> runs;
  runs.reserve(records.size());
  for (const execution::Record& record : records) {
    runs.push_back({{{"", short_name_of(record, records)}}, record.metrics});
  }
  add_metric_plots(document, runs, records[0].rate ? records[0].rate->metric : "");
  add(document, side_by_side("Parameters", records, &execution::Record::params));
  add(document, side_by_side("Runs", records, outline));
  return document;
}

}  // namespace molrun::run_report
