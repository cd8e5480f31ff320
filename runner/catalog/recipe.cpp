#include "catalog/recipe.hpp"

#include <fmt/core.h>

#include "catalog/names.hpp"
#include "catalog/recipe_step.hpp"
#include "catalog/yaml.hpp"
#include "support/error.hpp"

namespace molrun::catalog {
namespace {

constexpr int most_steps = 10'000;  // with those of the recipes that steps run

int read_gpus(const Yaml& node) {
  const std::int64_t count = parse_integer(node.text()).value_or(-1);
  if (count < 0 || count > most_gpus) {
    node.reject("'gpus' cannot be '" + node.text() + "'", "give a whole number from 0, or all");
  }
  return static_cast<int>(count);
}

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

// A file that is a parameter's default is copied with the recipe. Anything else stays where it is.
void keep_defaults_reachable(Recipe& recipe) {
  for (Param& param : recipe.params) {
    if (!is_path(param) || !param.default_text) continue;
    const fs::path folder = recipe.source.parent_path();
    const fs::path path = (folder / *param.default_text).lexically_normal();
    if (!is_present(path)) continue;  // it may name a dataset
    if (fs::is_regular_file(path) && is_within(path, folder) && !param.with_folder) {
      add_recipe_file(recipe, path.lexically_relative(folder));
    } else {
      param.default_text = path;
    }
  }
}

fs::path find_child_recipe(const std::string& name, const std::string& step, const fs::path& folder,
                           const RecipeFinder& find_recipe) {
  std::error_code absent;
  if (fs::path copy = child_recipe_folder(folder, step) / child_recipe_file; fs::exists(copy, absent)) {
    return copy;
  }
  return find_recipe ? find_recipe(name, folder) : folder / name;
}

// `callers` are the files of the recipes whose steps have led to this one.
Recipe load_called_recipe(const fs::path& file, const RecipeFinder& find_recipe, Strings callers,
                          int& steps) {
  const Yaml root = Yaml::load(file, recipe_format);
  root.allow_keys({"format", "name", "summary", "examples", "image", "gpus", "uses", "files", "params", "env",
                   "steps", "headline", "outputs"});
  Recipe recipe{.source = absolute_path(file),
                .text = read_file(file),
                .name = read_name(root),
                .summary = root.text("summary"),
                .image = root.text("image"),
                .uses = root.text("uses"),
                .examples = root.texts("examples")};
  if (const Yaml* gpus = root.find("gpus")) {
    recipe.all_gpus = gpus->text() == "all";
    recipe.gpus = recipe.all_gpus ? 1 : read_gpus(*gpus);
  }
  for (const Yaml& node : root.items("files")) {
    recipe.files.push_back(read_companion(node, file.parent_path()));
  }
  read_params(root, recipe);
  for (const Yaml& entry : root.variables()) recipe.env[entry.key()] = read_checked_template(entry, recipe);
  callers.push_back(fs::canonical(file));
  const auto load_child = [&](const std::string& name, const std::string& step) {
    const fs::path child = find_child_recipe(name, step, recipe.source.parent_path(), find_recipe);
    require_file(child);
    if (is_one_of(fs::canonical(child).string(), callers)) {
      fail(Fault::usage, "the recipe " + name + " would run itself without end",
           "remove the step, or name another recipe");
    }
    Recipe loaded = load_called_recipe(child, find_recipe, callers, steps);
    keep_defaults_reachable(loaded);
    return loaded;
  };
  for (const Yaml& node : root.items("steps")) {
    if (++steps > most_steps) {
      node.reject(fmt::format("the run would have over {} steps", most_steps),
                  "use --sweep for work that repeats");
    }
    recipe.steps.push_back(read_step(node, recipe, load_child));
    recipe.step_places[recipe.steps.back().name] = recipe.steps.size() - 1;
    for (const Template& argument : recipe.steps.back().run) {
      recipe.takes_args |= argument.is_only(placeholder::run_args);
    }
  }
  if (const Yaml* headline = root.find("headline")) {
    recipe.headline = read_checked_template(*headline, recipe);
  }
  for (const Yaml& entry : root.entries("outputs")) {
    recipe.outputs[require_name(entry, entry.key())] = read_checked_template(entry, recipe);
  }
  if (recipe.steps.empty() && recipe.uses.empty()) {
    root.reject("the recipe has no steps", "add steps: [{name: hello, run: [echo, hello]}]");
  }
  return recipe;
}

}  // namespace

std::optional<StepReference> parse_step_reference(const std::string& name) {
  const Strings parts = split(name, '.');
  if (!name.starts_with(placeholder::metric_prefix) || parts.size() < 3) return std::nullopt;
  const bool is_output = parts.size() == 4 && parts[2] == "outputs";
  return StepReference{parts[1], is_output ? parts[3] : join({parts.begin() + 2, parts.end()}, "."),
                       is_output};
}

Recipe load_recipe(const fs::path& file, const RecipeFinder& find_recipe) {
  int steps = 0;
  return load_called_recipe(file, find_recipe, {}, steps);
}

}  // namespace molrun::catalog
