#include "plan/task.hpp"

#include <fmt/core.h>

namespace molrun {
namespace {

constexpr std::uint64_t largest_copy = std::uint64_t{256} << 20U;
constexpr std::size_t head_bytes = 4096;

Input describe_file(const std::string& name, const fs::path& source, const fs::path& copy) {
  // A run that is resumed after its input has gone carries on with its own copy.
  const fs::path& readable = !is_present(source) && is_present(copy) ? copy : source;
  require_file(readable);
  const std::uint64_t bytes = fs::file_size(readable);
  return {.name = name,
          .source = source,
          .path = bytes > largest_copy ? readable : copy,
          .bytes = bytes,
          .head = read_head(readable, head_bytes)};
}

std::vector<Input> locate_inputs(const Request& request, const Recipe& recipe, const fs::path& folder) {
  std::vector<Input> inputs;
  const auto add_recipe_file = [&](const std::string& name, const fs::path& file) {
    const fs::path copy = recipe_folder(folder) / file;
    inputs.push_back(describe_file(name, recipe.source.parent_path() / file, copy));
    inputs.back().path = copy;  // whatever its size, for {{recipe.dir}} is one folder
  };
  add_recipe_file(recipe_input, request.recipe.filename());
  for (const fs::path& file : recipe.files) add_recipe_file(placeholder::recipe_dir, file);
  for (const Param& param : recipe.params) {
    if (!is_path(param) || !request.params.contains(param.name)) continue;
    const fs::path source = request.params.at(param.name);
    if (param.with_folder) {
      require_file(source);
      const fs::path real = fs::canonical(source);  // its neighbours are there, and not beside a link to it
      inputs.push_back(describe_file(param.name, real, real));
      inputs.back().with_folder = true;
    } else if (param.type == ParamType::file) {
      inputs.push_back(
          describe_file(param.name, source, inputs_folder(folder) / param.name / source.filename()));
    } else {
      require_folder(source);
      inputs.push_back({.name = param.name, .source = source, .path = source, .writable = param.writable});
    }
  }
  return inputs;
}

Workload find_workload(const Recipe& recipe, const Workloads& workloads) {
  if (recipe.uses.empty()) return {};
  if (!workloads.contains(recipe.uses)) {
    fail(Fault::usage, fmt::format("{}: 'uses' names no workload: '{}'", recipe.source.string(), recipe.uses),
         suggest(recipe.uses, keys_of(workloads)));
  }
  return workloads.at(recipe.uses);
}

}  // namespace

Task survey(Request request, Recipe recipe, const fs::path& folder, const World& world) {
  Request asked = request;
  if (request.image.empty()) request.image = recipe.image;
  if (!request.gpus) request.gpus = recipe.gpus;
  complete_params(request, recipe);
  for (auto& [name, text] : asked.params) text = request.params.at(name);  // paths are now absolute
  Task task{
      .asked = std::move(asked),
      .workload = find_workload(recipe, world.workloads),
      .equipment = choose_equipment(request, world),
      .facts = {
          .folder = folder, .machine = read_machine(), .inputs = locate_inputs(request, recipe, folder)}};
  task.request = std::move(request);
  task.recipe = std::move(recipe);
  return task;
}

Recipe reload_recipe(const Request& request, const fs::path& folder) {
  if (is_present(request.recipe)) return load_recipe(request.recipe);
  return load_recipe(recipe_folder(folder) / request.recipe.filename());
}

}  // namespace molrun
