#include "plan/inputs.hpp"

#include "plan/execution_environment.hpp"
#include "store/datasets.hpp"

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

Input describe_param(const Param& param, const fs::path& source, const fs::path& folder) {
  if (param.with_folder) {
    require_file(source);
    const fs::path real = fs::canonical(source);  // its neighbours are there, and not beside a link to it
    Input input = describe_file(param.name, real, real);
    input.with_folder = true;
    return input;
  }
  if (param.type == ParamType::file) {
    return describe_file(param.name, source, inputs_folder(folder) / param.name / source.filename());
  }
  require_folder(source);
  return {.name = param.name, .source = source, .path = source, .writable = param.writable};
}

Input describe_dataset(const Param& param, const Request& request, const fs::path& folder,
                       const World& world) {
  const Dataset dataset = world.catalog.dataset(request.params.at(param.name));
  const StorePaths stores = stores_of(request, world.environment);
  const auto found = find_dataset(dataset, request.site.datasets, stores);
  fs::path source = found.value_or(dataset_destination(dataset, stores));
  if (param.type == ParamType::file) source /= dataset.files.front();
  return found ? describe_param(param, source, folder)
               : Input{.name = param.name, .source = source, .path = source, .absent_dataset = dataset.name};
}

}  // namespace

std::vector<Input> locate_inputs(const Request& request, const Recipe& recipe, const fs::path& folder,
                                 const World& world) {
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
    Input& input =
        inputs.emplace_back(source.is_absolute() ? describe_param(param, source, folder)
                                                 : describe_dataset(param, request, folder, world));
    // The points of a sweep share its copy.
    if (!request.parent.empty() && is_within(input.source, inputs_folder(request.parent))) {
      input.path = input.source;
    }
  }
  return inputs;
}

}  // namespace molrun
