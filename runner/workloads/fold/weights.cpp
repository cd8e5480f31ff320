#include "workloads/fold/weights.hpp"

#include <algorithm>
#include <set>

#include "plan/execution_environment.hpp"

namespace molrun::workloads {
namespace {

FoundWeights weights_in(fs::path folder, const std::string& engine, const WeightFiles& files) {
  if (fs::is_regular_file(folder)) folder = folder.parent_path();
  if (fs::is_directory(folder / engine)) folder /= engine;
  folder = fs::weakly_canonical(folder);
  FoundWeights found{.folders = {folder}};
  Databases parts;
  for (const Strings& patterns : files.patterns) {
    std::vector<fs::path> matches;
    for (const std::string& pattern : patterns) {
      std::ranges::copy(matching_files(folder, pattern), std::back_inserter(matches));
    }
    if (matches.empty()) matches.push_back(folder / patterns.front());
    for (const fs::path& file : matches) {
      parts[file] = inspect_database(folder, file.lexically_relative(folder));
    }
  }
  add_mounts(parts, found.mounts);
  if (const std::string defect = defect_of(parts); !defect.empty()) {
    found.problem = {defect, "name the folder that has the weights of " + engine +
                                 " with --weights; or leave that out, and use molrun prepare"};
  }
  return found;
}

// Each kind of target has its own parameters.
std::optional<FoundWeights> weights_among(const DatabaseSurvey& databases,
                                          const std::vector<const plan::Target*>& targets,
                                          const std::string& preset) {
  std::set<std::string> roles;
  for (const plan::Target* target : targets) {
    const bool is_multimer = preset == "multimer" || plan::count_chains(*target) > 1;
    roles.insert(is_multimer                                        ? "params_multimer_v3"
                 : is_one_of(preset, {"monomer", "monomer_casp14"}) ? "params"
                                                                    : "params_ptm");
  }
  if (roles.empty()) return std::nullopt;
  for (const DatabaseFolder& folder : databases.folders) {
    FoundWeights found{.folders = {folder.path}};
    const bool has_all = std::ranges::all_of(roles, [&](const std::string& role) {
      const Databases params = choose_databases(folder, Strings{role});
      add_mounts(params, found.mounts);
      return defect_of(params).empty();
    });
    if (has_all) return found;
  }
  return std::nullopt;
}

}  // namespace

FoundWeights find_weights(const std::string& engine, const std::string& release, const WeightFiles& files,
                          const std::vector<const plan::Target*>& targets, const plan::Request& request,
                          const DatabaseSurvey& databases, const plan::World& world) {
  const store::SiteDatasets& of_site = request.site.datasets;
  if (request.params.contains("weights")) return weights_in(request.params.at("weights"), engine, files);
  if (of_site.contains(engine + "-weights")) {
    return weights_in(of_site.at(engine + "-weights"), engine, files);
  }
  if (files.are_alphafolds) {
    if (auto found = weights_among(databases, targets, variable(request.params, "model_preset"))) {
      return *found;
    }
  }
  const store::StorePaths stores = plan::stores_of(request, world.environment);
  FoundWeights found;
  for (const std::string& name : files.datasets(release, targets)) {
    const catalog::Dataset dataset = world.catalog.dataset(name);
    const auto folder = store::find_dataset(dataset, of_site, stores);
    const fs::path& path =
        found.folders.emplace_back(folder.value_or(store::dataset_destination(dataset, stores)));
    found.mounts.push_back({path, path, true});
    if (!folder) found.downloads.push_back(name);
  }
  if (!found.downloads.empty()) {
    found.problem = {
        "the weights of " + engine + " are not on this machine",
        "download them: repeat the command with prepare in place of run; or name their folder with "
        "--weights, or as the dataset '" +
            engine + "-weights' in the site's profile"};
  }
  return found;
}

}  // namespace molrun::workloads
