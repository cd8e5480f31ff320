#include "plan/recipe_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "catalog/names.hpp"
#include "support/error.hpp"

namespace molrun::plan {
namespace {

bool is_set(const Values& params, const std::string& name) {
  const auto found = params.find(name);
  return found != params.end() && found->second != Value(false) && found->second != Value(std::string());
}

bool applies(const catalog::StepSpec& spec, const Values& params) {
  return (spec.when.empty() || is_set(params, spec.when)) && !is_set(params, spec.unless);
}

// Where a child run will write one of its named outputs, if no parameter or metric decides that.
std::optional<fs::path> likely_output(const catalog::Recipe& recipe,
                                      const catalog::StepReference& reference) {
  const catalog::Recipe& child =
      recipe.children.at(catalog::find_step(recipe, reference.step)->call.value().recipe);
  bool is_known = true;
  const auto path = child.outputs.at(reference.name).fill([&](const std::string& name) {
    const auto inner = catalog::parse_step_reference(name);
    const auto found = inner && inner->is_output ? likely_output(child, *inner) : std::nullopt;
    is_known &= found.has_value();
    return found.value_or("").string();
  });
  return is_known ? std::optional(fs::path(reference.step) / path.value_or("")) : std::nullopt;
}

// Fills the placeholders of a recipe's steps.
class StepPlanner {
 public:
  StepPlanner(const catalog::Recipe& recipe, const Request& request, const WorkContext& context)
      : recipe_(recipe), request_(request), context_(context) {}

  Step plan(const catalog::StepSpec& spec) {
    step_ = {
        .name = spec.name, .summary = spec.summary, .mpi = spec.mpi, .grace_seconds = spec.grace_seconds};
    add_needs(spec);
    spec.call ? add_call(spec) : add_command(spec);
    step_.image = spec.image;
    step_.command.env = variables(spec.env);
    for (const catalog::Template& output : spec.outputs) {
      if (const auto text = fill(output)) step_.outputs.push_back(in_run_folder(*text));
    }
    for (const catalog::MetricSpec& metric : spec.metrics) {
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
      step_.checkpoint.file = in_run_folder(*file);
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

  Environment variables(const std::map<std::string, catalog::Template>& templates) {
    Environment env;
    for (const auto& [name, value] : templates) {
      if (auto text = fill(value)) env[name] = std::move(*text);
    }
    return env;
  }

  // Empty until the metrics in it are known.
  std::string headline(const catalog::Template& text) {
    step_ = {};
    const std::string filled = fill(text).value_or("");
    return is_deferred(step_) ? "" : filled;
  }

  // Nothing if it is the output of a step that is left out, or has placeholders that are not known yet.
  std::optional<fs::path> named_output(const catalog::Template& path) {
    step_ = {};
    is_lenient_ = true;
    const auto text = fill(path);
    return text && !is_deferred(step_) ? std::optional(in_run_folder(*text)) : std::nullopt;
  }

 private:
  void add_command(const catalog::StepSpec& spec) {
    for (const catalog::Template& argument : spec.run) {
      if (argument.is_only(catalog::placeholder::run_args)) append(step_.command.argv, request_.args);
      if (auto text = fill(argument)) step_.command.argv.push_back(std::move(*text));
    }
    if (fill(spec.run.front()).value_or("").empty()) {
      fail(Fault::usage, "the step names no program",
           "start 'run' with one, or leave the step out with when:");
    }
    if (spec.is_analysis) make_analysis(step_);
  }

  void add_call(const catalog::StepSpec& spec) {
    const catalog::RecipeCallSpec& given = spec.call.value();
    RecipeCall call{.recipe = given.recipe, .has_gpus = spec.gpus.has_value()};
    Strings& argv = step_.command.argv = {"molrun", "run", recipe_.children.at(given.recipe).source};
    for (const catalog::Template& input : given.inputs) {
      if (const auto text = fill(input)) call.inputs.push_back(*text);
    }
    append(argv, call.inputs);
    for (const auto& [name, value] : given.with) {
      const auto text = fill(value);
      if (!text) continue;
      call.params[name] = *text;
      append(argv, {"--set", name + "=" + *text});
    }
    if (!spec.image.empty()) append(argv, {"--image", spec.image});
    append(argv, {"--runtime", request_.runtime, "--out", spec.name});
    step_.call = call;
    step_.recipe_env = variables(recipe_.env);
  }

  [[nodiscard]] std::size_t place_of(const std::string& step) const { return recipe_.step_places.at(step); }

  // Whoever needs a step that is left out needs what that step would have needed.
  void add_needs(const catalog::StepSpec& spec) {
    std::set<std::size_t> wanted;
    for (const std::string& name : spec.needs) wanted.insert(place_of(name));
    while (!wanted.empty()) {
      const catalog::StepSpec& earlier = recipe_.steps[wanted.extract(std::prev(wanted.end())).value()];
      if (applies(earlier, context_.params)) {
        step_.needs.insert(step_.needs.begin(), earlier.name);
      } else {
        for (const std::string& name : earlier.needs) wanted.insert(place_of(name));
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
    return catalog::require_inner_path(is_within(path, folder) ? path.lexically_relative(folder) : path,
                                       "the run folder");
  }

  std::optional<std::string> fill(const catalog::Template& text) {
    return text.fill([this](const std::string& name) { return look_up(name); });
  }

  std::optional<std::string> look_up(const std::string& name) {
    const Facts& facts = context_.facts;
    if (find_named(facts.inputs, name) != nullptr) step_.inputs.push_back(name);
    if (name == catalog::placeholder::run_dir) return facts.folder;
    step_.uses_run_cpus |= name == catalog::placeholder::run_cpus;
    if (name == catalog::placeholder::run_cpus) return std::to_string(context_.cpus);
    if (name == catalog::placeholder::run_gpus) return std::to_string(context_.gpus);
    if (name == catalog::placeholder::run_nodes) return std::to_string(context_.nodes);
    if (name == catalog::placeholder::recipe_dir) return recipe_folder(facts.folder);
    if (const auto reference = catalog::parse_step_reference(name)) return look_up_result(name, *reference);
    if (const Input* input = find_named(facts.inputs, name)) return input->path;
    if (request_.params.contains(name)) return request_.params.at(name);
    return std::nullopt;
  }

  std::optional<std::string> look_up_result(const std::string& name,
                                            const catalog::StepReference& reference) {
    const catalog::StepSpec& source = recipe_.steps[place_of(reference.step)];
    const Facts& facts = context_.facts;
    if (!applies(source, context_.params)) {
      if (!reference.is_output || is_lenient_) return std::nullopt;
      fail(Fault::usage,
           fmt::format("step '{}' uses an output of step '{}', which is left out", step_.name, source.name),
           "give both steps the same when: or unless:");
    }
    if (!facts.results.contains(source.name)) {
      step_.waits_for = "the result of " + source.name;
      const auto likely = reference.is_output ? likely_output(recipe_, reference) : std::nullopt;
      step_.has_placeholders |= !likely;
      return likely ? (facts.folder / *likely).string() : "{{" + name + "}}";
    }
    Values given = reference.is_output ? Values{} : facts.results.at(source.name);
    if (reference.is_output) {
      for (const auto& [output, path] : facts.named_outputs.at(source.name)) {
        given[output] = (facts.folder / path).string();
      }
    }
    if (given.contains(reference.name)) return to_text(given.at(reference.name));
    if (is_lenient_ && reference.is_output) return std::nullopt;
    fail(Fault::usage, fmt::format("step '{}' gave no {}", source.name, reference.name),
         suggest(reference.name, keys_of(given)));
  }

  const catalog::Recipe& recipe_;
  const Request& request_;
  const WorkContext& context_;
  Step step_;
  bool is_lenient_ = false;  // an output that a child run has not made is no error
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

Environment recipe_variables(const catalog::Recipe& recipe, const Request& request,
                             const WorkContext& context) {
  return StepPlanner(recipe, request, context).variables(recipe.env);
}

Step plan_recipe_step(const catalog::StepSpec& spec, const catalog::Recipe& recipe, const Request& request,
                      const WorkContext& context) {
  return at_place(spec.place, [&] { return StepPlanner(recipe, request, context).plan(spec); });
}

Work plan_recipe_steps(const catalog::Recipe& recipe, const Request& request, const WorkContext& context) {
  Work work;
  StepPlanner planner(recipe, request, context);
  for (const catalog::StepSpec& spec : recipe.steps) {
    if (applies(spec, context.params)) work.steps.push_back(plan_recipe_step(spec, recipe, request, context));
  }
  work.metrics = collect_metrics(work.steps, context.facts.results);
  if (recipe.headline) work.headline = planner.headline(*recipe.headline);
  for (const auto& output : recipe.outputs) {
    const auto path = at_place(recipe.source.string() + ": output " + output.first,
                               [&] { return planner.named_output(output.second); });
    if (path) work.named_outputs[output.first] = *path;
  }
  return work;
}

}  // namespace molrun::plan
