#include "catalog/recipe.hpp"

#include <fmt/core.h>

#include "catalog/names.hpp"
#include "catalog/yaml.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

Pattern read_pattern(const Yaml& node) {
  const std::string& expression = node.text();
  return at_place(node.place(), [&] { return Pattern(expression); });
}

Template parse_template(const Yaml& node) {
  const std::string& text = node.text();
  return at_place(node.place(), [&] { return Template(text); });
}

Template read_checked_template(const Yaml& node, const Recipe& so_far) {
  Strings known = names_of(so_far.params);
  append(known, {placeholder::run_dir, placeholder::run_cpus, placeholder::run_gpus, placeholder::run_nodes,
                 placeholder::recipe_dir});
  for (const StepSpec& earlier : so_far.steps) {
    for (const MetricSpec& metric : earlier.metrics) {
      known.push_back(fmt::format("{}{}.{}", placeholder::metric_prefix, earlier.name, metric.name));
    }
  }
  Template parsed = parse_template(node);
  for (const std::string& name : parsed.placeholders()) {
    if (name == placeholder::run_args) {
      node.reject("{{run.args}} stands for any number of arguments",
                  "make it an item of its own in 'run', after the program");
    }
    // Which metrics an analysis gives depends on what it finds.
    const Strings parts = split(name, '.');
    const StepSpec* source =
        name.starts_with(placeholder::metric_prefix) ? find_named(so_far.steps, parts[1]) : nullptr;
    if (source != nullptr && source->is_analysis && parts.size() == 3) continue;
    if (!is_one_of(name, known)) node.reject("unknown placeholder {{" + name + "}}", suggest(name, known));
  }
  return parsed;
}

int read_gpus(const Yaml& node) {
  const std::int64_t count = parse_integer(node.text()).value_or(-1);
  if (count < 0 || count > most_gpus) {
    node.reject("'gpus' cannot be '" + node.text() + "'", "give a whole number from 0");
  }
  return static_cast<int>(count);
}

// Reads one step, and checks all that it refers to against the recipe so far.
class StepReader {
 public:
  StepReader(const Recipe& recipe, const Yaml& node) : recipe_(recipe), node_(node) {}

  StepSpec read() {
    node_.allow_keys({"name",  "summary", "when",    "unless", "needs",    "run",       "analyze",
                      "env",   "cpus",    "gpus",    "nodes",  "ranks",    "mpi",       "network",
                      "grace", "outputs", "metrics", "tables", "progress", "checkpoint"});
    step_.name = read_name(node_);
    if (find_named(recipe_.steps, step_.name) != nullptr) {
      node_.reject("there already is a step '" + step_.name + "'", "give each step its own name");
    }
    step_.place = node_.place();
    step_.summary = node_.text("summary");
    step_.when = read_condition("when");
    step_.unless = read_condition("unless");
    step_.mpi = node_.flag("mpi");
    read_network();
    read_needs();
    read_command();
    read_grace();
    step_.env = recipe_.env;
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
      if (find_named(recipe_.steps, need.text()) == nullptr) {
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

  void read_command() {
    step_.is_analysis = node_.find("analyze") != nullptr;
    for (const char* key : {"run", "nodes", "ranks", "mpi"}) {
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
      if (name.starts_with(placeholder::metric_prefix)) add_need(split(name, '.')[1]);
    }
    return parsed;
  }

  const Recipe& recipe_;
  const Yaml& node_;
  StepSpec step_;
};

void read_params(const Yaml& root, Recipe& recipe) {
  for (const Yaml& node : root.entries("params")) {
    Param param = read_param(node);
    for (const Param& other : recipe.params) {
      if (option_name(other) == option_name(param)) {
        node.reject(fmt::format("'{}' would be the same option as '{}'", param.name, other.name),
                    "rename one");
      }
    }
    recipe.params.push_back(std::move(param));
  }
}

fs::path read_companion(const Yaml& node, const fs::path& folder) {
  const std::string& name = node.text();
  return at_place(node.place(), [&] {
    fs::path file = require_inner_path(name, "the recipe's folder");
    require_file(folder / file);
    return file;
  });
}

}  // namespace

Recipe load_recipe(const fs::path& file) {
  const Yaml root = Yaml::load(file, recipe_format);
  root.allow_keys({"format", "name", "summary", "examples", "image", "gpus", "uses", "files", "params", "env",
                   "steps", "headline"});
  Recipe recipe{.source = absolute_path(file),
                .text = read_file(file),
                .name = read_name(root),
                .summary = root.text("summary"),
                .image = root.text("image"),
                .uses = root.text("uses"),
                .examples = root.texts("examples")};
  if (const Yaml* gpus = root.find("gpus")) recipe.gpus = read_gpus(*gpus);
  for (const Yaml& node : root.items("files")) {
    recipe.files.push_back(read_companion(node, file.parent_path()));
  }
  read_params(root, recipe);
  for (const Yaml& entry : root.variables()) recipe.env[entry.key()] = read_checked_template(entry, recipe);
  for (const Yaml& node : root.items("steps")) {
    recipe.steps.push_back(StepReader(recipe, node).read());
    for (const Template& argument : recipe.steps.back().run) {
      recipe.takes_args |= argument.is_only(placeholder::run_args);
    }
  }
  if (const Yaml* headline = root.find("headline")) {
    recipe.headline = read_checked_template(*headline, recipe);
  }
  if (recipe.steps.empty() && recipe.uses.empty()) {
    root.reject("the recipe has no steps", "add steps: [{name: hello, run: [echo, hello]}]");
  }
  return recipe;
}

}  // namespace molrun
