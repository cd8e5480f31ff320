#include "plan/recipe_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "catalog/names.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

bool is_set(const Values& params, const std::string& name) {
  const auto found = params.find(name);
  return found != params.end() && found->second != Value(false) && found->second != Value(std::string());
}

bool applies(const StepSpec& spec, const Values& params) {
  return (spec.when.empty() || is_set(params, spec.when)) && !is_set(params, spec.unless);
}

class StepPlanner {
 public:
  StepPlanner(const Recipe& recipe, const Request& request, const WorkContext& context)
      : recipe_(recipe), request_(request), context_(context) {}

  Step plan(const StepSpec& spec) {
    step_ = {
        .name = spec.name, .summary = spec.summary, .mpi = spec.mpi, .grace_seconds = spec.grace_seconds};
    add_needs(spec);
    for (const Template& argument : spec.run) {
      if (argument.is_only(placeholder::run_args)) append(step_.command.argv, request_.args);
      if (auto text = fill(argument)) step_.command.argv.push_back(std::move(*text));
    }
    if (fill(spec.run.front()).value_or("").empty()) {
      fail(Fault::usage, "the step names no program",
           "start 'run' with one, or leave the step out with when:");
    }
    if (spec.is_analysis) make_analysis(step_);
    step_.command.env = variables(spec.env);
    for (const Template& output : spec.outputs) {
      if (const auto text = fill(output)) step_.outputs.push_back(in_run_folder(*text));
    }
    for (const MetricSpec& metric : spec.metrics) {
      const fs::path file = metric.file ? in_run_folder(fill(*metric.file).value_or("")) : "";
      step_.metrics.push_back({metric.name, metric.pattern, file, metric.is_text});
    }
    if (spec.progress) {
      const auto total = parse_number(fill(spec.progress->total).value_or(""));
      if (total > 0) step_.progress = {spec.progress->pattern, *total};
    }
    for (const auto& [title, file] : spec.tables) {
      step_.tables.push_back({title, in_run_folder(fill(file).value_or(""))});
    }
    if (const auto file = spec.checkpoint ? fill(*spec.checkpoint) : std::nullopt) {
      step_.checkpoint = in_run_folder(*file);
    }
    if (spec.cpus) set_cpus(fill(*spec.cpus));
    step_.gpus = read_count("gpus", spec.gpus ? fill(*spec.gpus) : std::nullopt, 0, context_.gpus)
                     .value_or(context_.gpus);
    step_.nodes =
        read_count("nodes", spec.nodes ? fill(*spec.nodes) : std::nullopt, 1, context_.nodes).value_or(1);
    step_.ranks =
        read_count("ranks", spec.ranks ? fill(*spec.ranks) : std::nullopt, 1, context_.cpus).value_or(1);
    step_.network = parse_bool(fill(spec.network).value_or("")).value_or(false);
    return step_;
  }

  Environment variables(const std::map<std::string, Template>& templates) {
    Environment env;
    for (const auto& [name, value] : templates) {
      if (auto text = fill(value)) env[name] = std::move(*text);
    }
    return env;
  }

  // Empty until the metrics in it are known.
  std::string headline(const Template& text) {
    step_ = {};
    const std::string filled = fill(text).value_or("");
    return is_deferred(step_) ? "" : filled;
  }

 private:
  // Whoever needs a step that is left out needs what that step would have needed.
  void add_needs(const StepSpec& spec) {
    Strings wanted = spec.needs;
    for (auto earlier = recipe_.steps.rbegin(); earlier != recipe_.steps.rend(); ++earlier) {
      if (!is_one_of(earlier->name, wanted)) continue;
      if (applies(*earlier, context_.params)) {
        step_.needs.insert(step_.needs.begin(), earlier->name);
      } else {
        append(wanted, earlier->needs);
      }
    }
  }

  void set_cpus(const std::optional<std::string>& text) {
    step_.cpus = read_count("cpus", text, 1, context_.cpus).value_or(0);
    if (step_.cpus > 0) step_.cpus_asked = *text;
  }

  // No more than the run has.
  static std::optional<int> read_count(const char* key, const std::optional<std::string>& text, int fewest,
                                       int all) {
    if (!text || contains(*text, "{{")) return std::nullopt;
    const std::int64_t count = *text == "all" ? all : parse_integer(*text).value_or(-1);
    if (count < fewest) {
      fail(Fault::usage, fmt::format("'{}' cannot be '{}'", key, *text),
           fmt::format("give a whole number from {}, or all", fewest));
    }
    return static_cast<int>(std::min<std::int64_t>(count, all));
  }

  [[nodiscard]] fs::path in_run_folder(const fs::path& path) const {
    const fs::path& folder = context_.facts.folder;
    return require_inner_path(is_within(path, folder) ? path.lexically_relative(folder) : path,
                              "the run folder");
  }

  std::optional<std::string> fill(const Template& text) {
    return text.fill([this](const std::string& name) { return look_up(name); });
  }

  std::optional<std::string> look_up(const std::string& name) {
    const Facts& facts = context_.facts;
    if (find_named(facts.inputs, name) != nullptr) step_.inputs.push_back(name);
    if (name == placeholder::run_dir) return facts.folder;
    if (name == placeholder::run_cpus) return std::to_string(context_.cpus);
    if (name == placeholder::run_gpus) return std::to_string(context_.gpus);
    if (name == placeholder::run_nodes) return std::to_string(context_.nodes);
    if (name == placeholder::recipe_dir) return recipe_folder(facts.folder);
    if (name.starts_with(placeholder::metric_prefix)) return look_up_metric(name);
    if (const Input* input = find_named(facts.inputs, name)) return input->path;
    if (request_.params.contains(name)) return request_.params.at(name);
    return std::nullopt;
  }

  std::optional<std::string> look_up_metric(const std::string& name) {
    const Strings parts = split(name, '.');
    const std::string& source = parts.at(1);
    if (!applies(*find_named(recipe_.steps, source), context_.params)) return std::nullopt;
    const Results& results = context_.facts.results;
    if (results.contains(source)) {
      const Values& metrics = results.at(source);
      if (metrics.contains(parts.at(2))) return to_text(metrics.at(parts[2]));
      fail(Fault::usage, fmt::format("step '{}' gave no {}", source, parts[2]),
           suggest(parts[2], keys_of(metrics)));
    }
    step_.waits_for = "the result of " + source;
    step_.has_placeholders = true;
    return "{{" + name + "}}";
  }

  const Recipe& recipe_;
  const Request& request_;
  const WorkContext& context_;
  Step step_;
};

// A metric goes by its own name, unless several steps use that name: then by STEP.METRIC.
Values collect_metrics(const std::vector<Step>& steps, const Results& results) {
  std::map<std::string, std::set<std::string>> uses;
  for (const Step& step : steps) {
    for (const MetricRule& rule : step.metrics) uses[rule.name].insert(step.name);
    if (!results.contains(step.name)) continue;
    for (const std::string& name : keys_of(results.at(step.name))) uses[name].insert(step.name);
  }
  Values metrics;
  for (const Step& step : steps) {
    if (!results.contains(step.name)) continue;
    for (const auto& [name, value] : results.at(step.name)) {
      metrics[uses[name].size() > 1 ? step.name + "." + name : name] = value;
    }
  }
  return metrics;
}

}  // namespace

Environment recipe_variables(const Recipe& recipe, const Request& request, const WorkContext& context) {
  return StepPlanner(recipe, request, context).variables(recipe.env);
}

Work plan_recipe_steps(const Recipe& recipe, const Request& request, const WorkContext& context) {
  Work work;
  StepPlanner planner(recipe, request, context);
  for (const StepSpec& spec : recipe.steps) {
    if (applies(spec, context.params)) {
      work.steps.push_back(at_place(spec.place, [&] { return planner.plan(spec); }));
    }
  }
  work.metrics = collect_metrics(work.steps, context.facts.results);
  if (recipe.headline) work.headline = planner.headline(*recipe.headline);
  return work;
}

}  // namespace molrun
