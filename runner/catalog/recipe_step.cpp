#include "catalog/recipe_step.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/names.hpp"
#include "support/value.hpp"

namespace molrun::catalog {
namespace {

Pattern read_pattern(const Yaml& node) {
  const std::string& expression = node.text();
  return at_place(node.place(), [&] { return Pattern(expression); });
}

Template parse_template(const Yaml& node) {
  const std::string& text = node.text();
  return at_place(node.place(), [&] { return Template(text); });
}

// What other steps can use of this one. `asked` is what a placeholder wants of it.
Strings references_to(const StepSpec& step, const Recipe& recipe, const StepReference& asked) {
  const std::string prefix = fmt::format("{}{}.", placeholder::metric_prefix, step.name);
  Strings names;
  for (const MetricSpec& metric : step.metrics) names.push_back(prefix + metric.name);
  if (step.call) {
    for (const std::string& output : keys_of(recipe.children.at(step.call->recipe).outputs)) {
      names.push_back(fmt::format("{}outputs.{}", prefix, output));
    }
  }
  // Which metrics an analysis or another recipe gives depends on what it finds.
  if ((step.is_analysis || step.call) && !asked.is_output && asked.step == step.name) {
    names.push_back(prefix + asked.name);
  }
  return names;
}

void require_known(const Yaml& node, const std::string& name, const Recipe& so_far) {
  Strings known = names_of(so_far.params);
  append(known, {placeholder::run_dir, placeholder::run_cpus, placeholder::run_gpus, placeholder::run_nodes,
                 placeholder::recipe_dir});
  const StepReference asked = parse_step_reference(name).value_or(StepReference{});
  if (const StepSpec* source = find_step(so_far, asked.step)) {
    append(known, references_to(*source, so_far, asked));
  }
  if (is_one_of(name, known)) return;
  for (const StepSpec& step : so_far.steps) {
    if (step.name != asked.step) append(known, references_to(step, so_far, asked));
  }
  node.reject("unknown placeholder {{" + name + "}}", suggest(name, known));
}

class StepReader {
 public:
  StepReader(Recipe& recipe, const Yaml& node, const LoadChildRecipe& load_child)
      : recipe_(recipe), node_(node), load_child_(load_child) {}

  StepSpec read() {
    node_.allow_keys({"name",     "summary",    "when",  "unless",  "needs",   "run",
                      "analyze",  "env",        "cpus",  "gpus",    "nodes",   "ranks",
                      "mpi",      "network",    "grace", "outputs", "metrics", "tables",
                      "progress", "checkpoint", "image", "recipe",  "with",    "inputs"});
    step_.name = read_name(node_);
    if (find_step(recipe_, step_.name) != nullptr) {
      node_.reject("there already is a step '" + step_.name + "'", "give each step its own name");
    }
    step_.place = node_.place();
    step_.summary = node_.text("summary");
    step_.when = read_condition("when");
    step_.unless = read_condition("unless");
    step_.mpi = node_.flag("mpi");
    read_network();
    read_needs();
    read_image();
    node_.find("recipe") != nullptr ? read_call() : read_command();
    read_grace();
    if (!step_.call) step_.env = recipe_.env;
    for (const Yaml& entry : node_.variables()) step_.env[entry.key()] = read_template(entry);
    if (const Yaml* file = node_.find("checkpoint")) step_.checkpoint = read_template(*file);
    if (const Yaml* cpus = node_.find("cpus")) step_.cpus = read_template(*cpus);
    if (const Yaml* gpus = node_.find("gpus")) step_.gpus = read_template(*gpus);
    if (const Yaml* nodes = node_.find("nodes")) step_.nodes = read_template(*nodes);
    if (const Yaml* ranks = node_.find("ranks")) step_.ranks = read_template(*ranks);
    for (const Yaml& table : node_.entries("tables")) {
      step_.tables.emplace_back(table.key(), read_template(table));
    }
    for (const Yaml& output : node_.items("outputs")) step_.outputs.push_back(read_template(output));
    for (const Yaml& metric : node_.entries("metrics")) step_.metrics.push_back(read_metric(metric));
    if (const Yaml* progress = node_.find("progress")) {
      progress->allow_keys({"pattern", "total"});
      step_.progress = {read_pattern(progress->at("pattern")), read_template(progress->at("total"))};
    }
    return step_;
  }

 private:
  [[nodiscard]] std::string read_condition(const std::string& key) const {
    const Yaml* condition = node_.find(key);
    if (condition == nullptr) return "";
    const std::string& name = condition->text();
    if (find_named(recipe_.params, name) == nullptr) {
      condition->reject("there is no parameter '" + name + "'", suggest(name, names_of(recipe_.params)));
    }
    return name;
  }

  void read_needs() {
    if (node_.find("needs") == nullptr && !recipe_.steps.empty()) add_need(recipe_.steps.back().name);
    for (const Yaml& need : node_.items("needs")) {
      if (find_step(recipe_, need.text()) == nullptr) {
        const std::string choice =
            recipe_.steps.empty() ? "" : "; " + suggest(need.text(), names_of(recipe_.steps));
        need.reject("there is no step '" + need.text() + "' above this one",
                    "a step comes after those that it needs" + choice);
      }
      add_need(need.text());
    }
  }

  void add_need(const std::string& name) {
    if (!is_one_of(name, step_.needs)) step_.needs.push_back(name);
  }

  void read_image() {
    step_.image = node_.text("image");
    if (contains(step_.image, "{{")) {
      node_.at("image").reject("a step's image cannot have placeholders", "name the image itself");
    }
    if (step_.image.starts_with('.')) {
      node_.at("image").reject("a step's image cannot be a relative path",
                               "give a name, a reference or an absolute path");
    }
  }

  void read_call() {
    for (const std::string& key :
         words("run analyze ranks mpi network grace outputs metrics tables progress checkpoint")) {
      if (node_.find(key) == nullptr) continue;
      node_.at(key).reject("a step that is a recipe has no '" + key + "'",
                           "put that in the steps of the other recipe");
    }
    const Yaml& name = node_.at("recipe");
    const std::string& text = name.text();
    const Recipe& child =
        recipe_.children.emplace_back(at_place(name.place(), [&] { return load_child_(text, step_.name); }));
    RecipeCallSpec call{.recipe = recipe_.children.size() - 1};
    for (const Yaml& entry : node_.entries("with")) {
      const Param* param = find_named(child.params, entry.key());
      if (param == nullptr) param = find_named(child.params, replace_all(entry.key(), "-", "_"));
      if (param == nullptr) {
        entry.reject(child.name + " has no parameter '" + entry.key() + "'",
                     suggest(entry.key(), names_of(child.params)));
      }
      call.with[param->name] = is_path(*param) ? read_path(entry) : read_template(entry);
    }
    for (const Yaml& item : node_.items("inputs")) call.inputs.push_back(read_path(item));
    step_.call = call;
  }

  // A file beside the recipe is copied with the recipe. Any other relative path is in the run folder.
  Template read_path(const Yaml& node) {
    const fs::path folder = recipe_.source.parent_path();
    const fs::path path = (folder / node.text()).lexically_normal();
    const auto writes_it = [&](const StepSpec& step) {
      return std::ranges::any_of(step.outputs, [&](const Template& output) {
        return output.fill([](const std::string&) { return std::nullopt; }) == node.text();
      });
    };
    if (std::error_code absent; fs::path(node.text()).is_absolute() || !fs::is_regular_file(path, absent) ||
                                !is_within(path, folder) || std::ranges::any_of(recipe_.steps, writes_it)) {
      return read_template(node);
    }
    add_recipe_file(recipe_, path.lexically_relative(folder));
    return Template("{{recipe.dir}}/" + node.text());
  }

  void read_command() {
    for (const char* key : {"with", "inputs"}) {
      if (node_.find(key) == nullptr) continue;
      node_.at(key).reject(fmt::format("'{}' is for a step that is a recipe", key),
                           "leave it out, or replace run: with recipe:");
    }
    step_.is_analysis = node_.find("analyze") != nullptr;
    for (const char* key : {"run", "nodes", "ranks", "mpi", "image"}) {
      if (step_.is_analysis && node_.find(key) != nullptr) {
        node_.at(key).reject(fmt::format("an analysis has no '{}'", key), "leave it out, or make two steps");
      }
    }
    const Yaml& run = node_.at(step_.is_analysis ? "analyze" : "run");
    if (step_.is_analysis && (!run.is_list() || run.items().empty())) {
      run.reject("'analyze' must be a list of what follows molrun analyze", "write analyze: [msa, hits.a3m]");
    }
    if (!run.is_list() || run.items().empty()) {
      run.reject("'run' must be a list of a program and its arguments",
                 "write run: [wc, -l, file]; for pipes and redirection, run: [sh, -c, 'a | b']");
    }
    for (const Yaml& argument : run.items()) {
      const Template text = parse_template(argument);
      step_.run.push_back(
          text.is_only(placeholder::run_args) && !step_.run.empty() ? text : read_template(argument));
    }
  }

  void read_network() {
    const Yaml* network = node_.find("network");
    if (network == nullptr) return;
    step_.network =
        contains(network->text(), "{{") ? read_template(*network) : Template(to_text(network->boolean()));
  }

  void read_grace() {
    const Yaml* grace = node_.find("grace");
    if (grace == nullptr) return;
    step_.grace_seconds = grace->number();
    if (step_.grace_seconds < 0) {
      grace->reject("'grace' is negative", "give a number of seconds, such as 120");
    }
  }

  MetricSpec read_metric(const Yaml& node) {
    const std::string& name = require_name(node, node.key());
    if (!node.is_map()) return {.name = name, .pattern = read_pattern(node)};
    node.allow_keys({"pattern", "file", "type"});
    MetricSpec metric{.name = name, .pattern = read_pattern(node.at("pattern"))};
    if (const Yaml* file = node.find("file")) metric.file = read_template(*file);
    if (const Yaml* type = node.find("type")) {
      if (!is_one_of(type->text(), {"number", "string"})) {
        type->reject("a metric cannot be of type '" + type->text() + "'", "choose from: number, string");
      }
      metric.is_text = type->text() == "string";
    }
    return metric;
  }

  Template read_template(const Yaml& node) {
    Template parsed = read_checked_template(node, recipe_);
    for (const std::string& name : parsed.placeholders()) {
      if (const auto reference = parse_step_reference(name)) add_need(reference->step);
    }
    return parsed;
  }

  Recipe& recipe_;
  const Yaml& node_;
  const LoadChildRecipe& load_child_;
  StepSpec step_;
};

}  // namespace

StepSpec read_step(const Yaml& node, Recipe& so_far, const LoadChildRecipe& load_child) {
  return StepReader(so_far, node, load_child).read();
}

Template read_checked_template(const Yaml& node, const Recipe& so_far) {
  Template parsed = parse_template(node);
  for (const std::string& name : parsed.placeholders()) {
    if (name == placeholder::run_args) {
      node.reject("{{run.args}} stands for any number of arguments",
                  "make it an item of its own in 'run', after the program");
    }
    require_known(node, name, so_far);
  }
  return parsed;
}

void add_recipe_file(Recipe& recipe, const fs::path& file) {
  if (std::ranges::find(recipe.files, file) == recipe.files.end()) recipe.files.push_back(file);
}

}  // namespace molrun::catalog
