#include "plan/inputs.hpp"

#include "plan/execution_environment.hpp"
#include "store/datasets.hpp"

namespace molrun::plan {
namespace {

constexpr std::uint64_t largest_copy = std::uint64_t{256} << 20U;
constexpr std::size_t head_bytes = 4096;

Input describe_param(const catalog::Param& param, const fs::path& source, const fs::path& folder) {
  if (param.with_folder) {
    require_file(source);
    const fs::path real = fs::canonical(source);  // its neighbours are there, and not beside a link to it
    Input input = describe_file(param.name, real, real);
    input.with_folder = true;
    return input;
  }
  if (param.type == catalog::ParamType::file) {
    return describe_file(param.name, source, inputs_folder(folder) / param.name / source.filename());
  }
  require_folder(source);
  return {.name = param.name, .source = source, .path = source, .writable = param.writable};
}

Input describe_dataset(const catalog::Param& param, const Request& request, const fs::path& folder,
                       const World& world) {
  const catalog::Dataset dataset = world.catalog.dataset(request.params.at(param.name));
  const store::StorePaths stores = stores_of(request, world.environment);
  const auto found = store::find_dataset(dataset, request.site.datasets, stores);
  fs::path source = found.value_or(store::dataset_destination(dataset, stores));
  if (param.type == catalog::ParamType::file) source /= dataset.files.front();
  return found ? describe_param(param, source, folder)
               : Input{.name = param.name, .source = source, .path = source, .absent_dataset = dataset.name};
}

// Whatever their size, these are copied, since {{recipe.dir}} is one folder.
void add_recipe_files(const catalog::Recipe& recipe, const fs::path& copy, const std::string& name_of_files,
                      std::vector<Input>& inputs) {
  const auto add = [&](const std::string& name, const fs::path& source, const fs::path& target) {
    inputs.emplace_back(describe_file(name, source, target)).path = target;
  };
  add(recipe_input, recipe.source, copy);
  for (const fs::path& file : recipe.files) {
    add(name_of_files, recipe.source.parent_path() / file, copy.parent_path() / file);
  }
  for (const catalog::StepSpec& step : recipe.steps) {
    if (!step.call) continue;
    add_recipe_files(recipe.children.at(step.call->recipe),
                     catalog::child_recipe_folder(copy.parent_path(), step.name) / catalog::child_recipe_file,
                     recipe_input, inputs);
  }
}

}  // namespace

Input describe_file(const std::string& name, const fs::path& source, const fs::path& copy) {
  // A run that is resumed after its input has gone goes on with its own copy.
  const fs::path& readable = !is_present(source) && is_present(copy) ? copy : source;
  require_file(readable);
  const std::uint64_t bytes = fs::file_size(readable);
  return {.name = name,
          .source = source,
          .path = bytes > largest_copy ? readable : copy,
          .bytes = bytes,
          .head = read_head(readable, head_bytes)};
}

std::vector<Input> locate_inputs(const Request& request, const catalog::Recipe& recipe,
                                 const fs::path& folder, const World& world) {
  std::vector<Input> inputs;
  add_recipe_files(recipe, recipe_folder(folder) / request.recipe.filename(),
                   catalog::placeholder::recipe_dir, inputs);
  for (const catalog::Param& param : recipe.params) {
    if (!catalog::is_path(param) || !request.params.contains(param.name)) continue;
    const fs::path source = request.params.at(param.name);
    if (is_one_of(param.name, request.pending_params)) {
      inputs.push_back({.name = param.name, .source = source, .path = source, .is_pending = true});
      continue;
    }
    Input& input =
        inputs.emplace_back(source.is_absolute() ? describe_param(param, source, folder)
                                                 : describe_dataset(param, request, folder, world));
    // Child runs share their parent's copy.
    if (!request.parent.empty() && is_within(input.source, inputs_folder(request.parent))) {
      input.path = input.source;
    }
  }
  return inputs;
}

}  // namespace molrun::plan
