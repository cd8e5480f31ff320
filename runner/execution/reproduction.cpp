#include "execution/reproduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "execution/step_records.hpp"
#include "plan/step.hpp"
#include "plan/workload.hpp"
#include "report/numbers.hpp"
#include "support/hash.hpp"

namespace molrun::execution {
namespace {

std::string describe_gpus(const Record& record) {
  std::string text;
  std::size_t most = 0;
  for (const StepRecord& step : record.steps) {
    if (step.gpus.size() <= most) continue;
    most = step.gpus.size();
    const host::GpuUsage& gpu = step.gpus.front();
    text =
        fmt::format("{} of {} ({})", count_of(std::ssize(step.gpus), gpu.is_partition ? "partition" : "card"),
                    gpu.model, gpu.gfx);
  }
  return text;
}

bool describes_spread(const std::string& name, const Values& metrics) {
  return std::ranges::any_of(
      Strings{"_min", "_max", "_error", "_spread_percent"}, [&](const std::string& ending) {
        return name.ends_with(ending) && metrics.contains(name.substr(0, name.size() - ending.size()));
      });
}

// How far from its true value a metric may be: the range of its repeats, or twice its standard error.
std::optional<double> spread_of(const Values& metrics, const std::string& name) {
  const auto least = number_in(metrics, name + "_min");
  const auto most = number_in(metrics, name + "_max");
  if (least && most) return *most - *least;
  const auto error = number_in(metrics, name + "_error");
  return error ? std::optional(2 * *error) : std::nullopt;
}

// A screen's own metrics are only counts. Its results are the scores of the targets that its record ranks.
void add_ranked_scores(const Record& record, Values& metrics) {
  const auto section = std::ranges::find(record.sections, plan::ranking_title, &report::Section::title);
  if (section == record.sections.end()) return;
  const Strings& header = section->table.header;
  for (const Strings& row : section->table.rows) {
    std::string name = row.at(0);
    while (metrics.contains(name + " mean_plddt")) {
      name += "'";  // the same target at another point of a sweep
    }
    for (std::size_t i = 1; i < std::min(row.size(), header.size()); ++i) {
      const auto score = parse_number(row[i]);
      if (score && is_one_of(header[i], {"ipsae", "iptm", "mean_plddt"})) {
        metrics[join({name, header[i]}, " ")] = *score;
      }
    }
  }
}

struct Tally {
  int within = 0;
  Strings beyond;
  Strings unequal;  // without a spread
};

Strings judge_metric(const std::string& name, const Values& first, const Values& second, Tally& tally) {
  const auto text = [&](const Values& metrics) {
    return metrics.contains(name) ? report::for_display(metrics.at(name)) : "";
  };
  if (!first.contains(name)) return {name, "", text(second), "new"};  // a later release may measure more
  const auto a = number_in(first, name);
  const auto b = number_in(second, name);
  const auto spread_a = spread_of(first, name);
  const auto spread_b = spread_of(second, name);
  std::string finding = text_in(first, name) == text_in(second, name) ? "equal" : "differs";
  if (a && b && *a != *b && *a != 0) finding = fmt::format("{:+.1f}%", 100 * (*b - *a) / std::abs(*a));
  if (a && b && (spread_a || spread_b)) {
    const double allowed = spread_a.value_or(spread_b.value_or(0)) + spread_b.value_or(spread_a.value_or(0));
    const bool is_within = std::abs(*b - *a) <= allowed;
    finding += fmt::format(", {} the spread of {:.3g}", is_within ? "within" : "beyond", allowed);
    tally.within += static_cast<int>(is_within);
    if (!is_within) tally.beyond.push_back(name);
  } else if (finding != "equal") {
    tally.unequal.push_back(name);
  }
  return {name, text(first), text(second), finding};
}

template <typename Map>
std::set<std::string> keys_of_both(const Map& first, const Map& second) {
  std::set<std::string> keys;
  for (const Map* map : {&first, &second}) {
    for (const auto& entry : *map) keys.insert(entry.first);
  }
  return keys;
}

void give_verdict(const Tally& tally, Agreement& agreement) {
  const auto is_input = [](const Strings& row) {
    return row[0].starts_with("input ") && !contains(row[0], "recipe");
  };
  if (std::ranges::any_of(agreement.differences.rows, is_input)) {
    agreement.verdict = "The runs had different inputs, so their results need not agree.";
  } else if (!tally.beyond.empty()) {
    agreement.agrees = false;
    agreement.verdict =
        "The results do not agree within the measured spread: " + first_few(tally.beyond) + ".";
  } else if (tally.within > 0 || (tally.unequal.empty() && !agreement.results.rows.empty())) {
    agreement.agrees = true;
    agreement.verdict =
        tally.within > 0 ? "The results agree within the measured spread." : "The results are equal.";
    if (!tally.unequal.empty()) {
      agreement.verdict +=
          " These differ, but have no spread to be judged by: " + first_few(tally.unequal) + ".";
    }
  } else {
    agreement.verdict =
        tally.unequal.empty()
            ? "There are no metrics or outputs to compare."
            : "The results differ, and no spread was measured to judge that by: " + first_few(tally.unequal) +
                  ".";
  }
}

}  // namespace

plan::OriginalRun original_of(const Record& record) {
  const host::Machine& machine = record.machine;
  plan::OriginalRun original{.id = record.id,
                             .metrics = record.metrics,
                             .setting = {{"host", machine.host},
                                         {"processor", machine.cpu_model},
                                         {"usable CPUs", std::to_string(machine.usable_cpus)},
                                         {"GPUs", describe_gpus(record)},
                                         {"nodes", std::to_string(record.request.nodes.value_or(1))},
                                         {"system", machine.os},
                                         {"kernel", machine.kernel},
                                         {"site", record.request.site.name},
                                         {"runtime", record.runtime},
                                         {"scheduler", record.scheduler},
                                         {"image", record.image.reference},
                                         {"image id", record.image.id.value_or("")},
                                         {"arguments", join(record.request.args, " ")},
                                         {"molrun", record.molrun}}};
  for (const auto& [name, value] : record.request.env) {
    original.setting["variable " + name] = sha256(value).substr(0, 12);
  }
  for (const auto& [name, value] : record.params) {
    if (find_named(record.inputs, name) == nullptr) original.setting["parameter " + name] = to_text(value);
  }
  for (const InputRecord& input : record.inputs) {
    std::string& digest = original.setting["input " + input.name];
    digest = (digest.empty() ? input.sha256 : digest_of({digest, input.sha256})).substr(0, 12);
  }
  for_each_record(record, [&](const Record& each, const fs::path& folder) {
    for (const auto& [path, output] : each.outputs) original.outputs[folder / path] = output.digest;
    for (const auto& [name, image] : each.step_images) {
      original.setting["id of image " + name] = image.id.value_or("");
    }
    if (!folder.empty() && each.image.id) original.setting["id of image " + each.image.name] = *each.image.id;
  });
  for (const PointRecord& point : record.points) {
    for (const auto& [name, value] : point.metrics) {
      original.metrics[join({point.folder, name}, " ")] = value;
    }
  }
  add_ranked_scores(record, original.metrics);
  for (const auto& [name, value] : original.metrics) {
    if (name.ends_with(plan::cpus_shared_metric) && value == Value(true)) {
      original.setting["other load on the CPUs"] = "yes";
    }
  }
  std::erase_if(original.metrics, [](const auto& metric) {
    return metric.first.ends_with(plan::other_load_metric) ||
           metric.first.ends_with(plan::cpus_shared_metric);
  });
  return original;
}

Agreement compare(const plan::OriginalRun& first, const plan::OriginalRun& second) {
  Agreement agreement{.results = {.header = {"", first.id, second.id, ""}},
                      .differences = {.header = {"", first.id, second.id}}};
  for (const std::string& name : keys_of_both(first.setting, second.setting)) {
    const Strings row{name, variable(first.setting, name), variable(second.setting, name)};
    if (row[1] != row[2]) agreement.differences.rows.push_back(row);
  }
  Tally tally;
  for (const std::string& name : keys_of_both(first.metrics, second.metrics)) {
    if (describes_spread(name, first.metrics) || describes_spread(name, second.metrics)) continue;
    agreement.results.rows.push_back(judge_metric(name, first.metrics, second.metrics, tally));
  }
  // Files count only where there are no metrics, since a log differs by its dates alone.
  for (const std::string& path : agreement.results.rows.empty() ? keys_of_both(first.outputs, second.outputs)
                                                                : std::set<std::string>{}) {
    const Strings row{path, variable(first.outputs, path), variable(second.outputs, path)};
    agreement.results.rows.push_back(
        {path, row[1].substr(0, 12), row[2].substr(0, 12), row[1] == row[2] ? "equal" : "differs"});
    if (row[1] != row[2]) tally.unequal.push_back(path);
  }

  give_verdict(tally, agreement);
  return agreement;
}

}  // namespace molrun::execution
