#include "workloads/gromacs/md_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "plan/inputs.hpp"
#include "preparation/given_ligands.hpp"
#include "preparation/preparation.hpp"
#include "preparation/structure_file.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "workloads/gromacs/md_operand.hpp"

namespace molrun::workloads {
namespace {

using preparation::PreparationOptions;

// A resumed run whose input has gone has its own copy.
fs::path readable(const fs::path& source, const fs::path& copy) {
  return is_present(source) || !is_present(copy) ? source : copy;
}

fs::path readable(const plan::Input& input) { return readable(input.source, input.path); }

PreparationOptions options_of(const std::map<std::string, std::string>& params) {
  const std::string gaps = variable(params, "gaps");
  return {.force_field = preparation::load_force_field(
              params.contains("force_field") ? params.at("force_field") : "amber99sb-ildn"),
          .assembly = variable(params, "assembly"),
          .chains = items_of(variable(params, "chains"), ", "),
          .keep = items_of(variable(params, "keep"), ", "),
          .leave_out = items_of(variable(params, "leave_out"), ", "),
          .ligands = items_of(variable(params, "ligand"), ","),
          .gaps = gaps == "fill"  ? preparation::GapTreatment::fill
                  : gaps == "cap" ? preparation::GapTreatment::cap
                                  : preparation::GapTreatment::by_length,
          .ph = parse_number(variable(params, "ph")),
          .trim = parse_number(variable(params, "trim"))};
}

bool needs_programs(const preparation::MolecularSystem& system, const PreparationOptions& options) {
  return options.ph || has_missing_atoms(system) ||
         std::ranges::count(system.ligands, preparation::ParameterSource::generated,
                            &preparation::Ligand::source) > 0;
}

// Later releases begin that file with a remark. The run's copy of its structure is newer than that file only
// if the user has changed the structure since.
std::string find_released_start(const fs::path& folder, const plan::Input& structure) {
  const fs::path start = folder / "system/start.pdb";
  const std::string text = read_if_readable(start).value_or("");
  const bool is_current =
      text.starts_with("ATOM") && is_present(structure.path) &&
      fs::last_write_time(structure.path) < fs::last_write_time(start) + std::chrono::minutes(1) &&
      sha256_of_file(readable(structure)) == sha256_of_file(structure.path);
  return is_current ? text : "";
}

class SimulationInspector {
 public:
  SimulationInspector(const plan::Task& task, SimulationInputs& inputs, plan::InspectedWorkload& found)
      : task_(task), params_(task.request.params), inputs_(inputs), found_(found) {}

  void inspect() {
    const plan::Input* structure = input("structure");
    if (structure != nullptr && input("top") != nullptr) {
      read_ready_system(*structure);
    } else if (structure != nullptr && !params_.contains("top")) {
      read_structure(*structure);
    }
    if (inputs_.released_start.empty()) read_stages();
    for (const preparation::Change& change : inputs_.system.changes.list) {
      if (change.is_warning) {
        found_.warnings.push_back(structure->source.filename().string() + ": " + describe(change));
      }
    }
  }

 private:
  // Null unless it can be read now.
  [[nodiscard]] const plan::Input* input(const std::string& name) const {
    const plan::Input* found = find_named(task_.facts.inputs, name);
    return found != nullptr && plan::is_at_hand(*found) ? found : nullptr;
  }

  [[nodiscard]] fs::path copy_of(const std::string& param, const fs::path& relative) const {
    return plan::inputs_folder(task_.facts.folder) / param / relative;
  }

  void keep_copy(const std::string& name, const fs::path& source, const fs::path& copy) {
    if (std::ranges::count(found_.inputs, copy, &plan::Input::path) == 0) {
      found_.inputs.push_back(plan::describe_file(name, source, copy));
    }
  }

  void read_options() {
    std::map<std::string, std::string> params = params_;
    const fs::path folder = variable(params, "force_field");
    if (folder.is_absolute()) {
      params["force_field"] = readable(folder, copy_of("force_field", folder.filename()));
    }
    inputs_.options = options_of(params);
    for (const auto& [name, text] : inputs_.options.force_field.files) {
      keep_copy("force_field", folder / name, copy_of("force_field", folder.filename() / name));
    }
    inputs_.settings.is_charmm = inputs_.options.force_field.is_charmm;
  }

  // Each file of --ligand is copied into a folder of its own, with the files that belong to it.
  void prepare(const fs::path& structure) {
    std::vector<fs::path> given;
    std::vector<fs::path> read;
    for (std::string& text : inputs_.options.ligands) {
      const fs::path source = preparation::file_of_ligand(text);
      if (source.empty()) continue;
      given.push_back(
          readable(source, copy_of("ligand", std::to_string(given.size() + 1) / source.filename())));
      text = replace_all(text, source.string(), given.back().string());
    }
    inputs_.system = preparation::prepare_system(structure, inputs_.options, read);
    for (std::size_t number = 0; const fs::path& file : read) {
      if (number < given.size() && file == given[number]) ++number;
      keep_copy("ligand", file, copy_of("ligand", std::to_string(number) / file.filename()));
    }
  }

  void read_structure(const plan::Input& structure) {
    read_options();
    inputs_.released_start = find_released_start(task_.facts.folder, structure);
    const bool is_new = inputs_.released_start.empty();
    at_place(structure.source.string(),
             [&] { prepare(is_new ? readable(structure) : task_.facts.folder / "system/start.pdb"); });
    inputs_.atoms = estimate_atoms(inputs_.system, parse_number(variable(params_, "margin")).value_or(1));
    if (!is_new) {
      inputs_.system.changes = {};
      return;
    }
    if (needs_programs(inputs_.system, inputs_.options)) found_.images = {preparation_image};
    const preparation::ForceField& field = inputs_.options.force_field;
    if (!is_given(task_.asked, "water") && !field.water.empty()) found_.defaults["water"] = field.water;
  }

  void read_ready_system(const plan::Input& structure) {
    const plan::Input& top = *input("top");
    const preparation::StandaloneTopology topology = preparation::read_with_includes(readable(top));
    for (const auto& [source, relative] : topology.includes) {
      keep_copy("included", source, copy_of("top", relative));
    }
    for (const std::string& name : topology.relocated) {
      inputs_.system.changes.add("include", "an included file is taken from beside the topology", name);
    }
    const preparation::TopologyContent content = preparation::parse_topology(topology.text);
    if (content.molecules.empty()) {
      fail(Fault::usage, top.source.string() + " lists no [ molecules ]",
           "give the system's .top file; --ligand takes a ligand's .itp file");
    }
    const plan::Input* index = input("index");
    inputs_.ready = {
        .topology = topology.text,
        .index = index != nullptr ? preparation::read_text(readable(*index)) : "",
        .content = at_place(top.source.string(), [&] { return summarise_topology(content, false); })};
    inputs_.settings.is_charmm = content.is_charmm;
    inputs_.settings.has_restraints =
        Pattern(R"(#ifdef\s+POSRES\b)", Pattern::Use::match).matches(topology.text);
    const Strings head = split(structure.head, '\n');
    inputs_.atoms = head.size() > 1 ? parse_integer(trim(head[1])).value_or(0) : 0;
    if (inputs_.atoms <= 0) {
      inputs_.atoms = static_cast<std::int64_t>(structure.bytes / 79);  // a PDB file's lines
      warn_of_ready_system(inputs_.ready->content, top.source.filename());
    }
  }

  void warn_of_ready_system(const preparation::BuiltSystem& content, const std::string& name) {
    if (content.solvent.empty()) {
      found_.warnings.push_back(name +
                                " has no water, and molrun adds none to a system given with --top; leave out "
                                "--top to have a box of water built");
    }
    if (content.has_lipids && !params_.contains("stages")) {
      found_.warnings.push_back(name +
                                " has lipids, and molrun's own settings use isotropic pressure coupling, "
                                "which does not suit a membrane; give the system's mdp files with --mdp");
    }
  }

  void read_stages() {
    std::vector<fs::path> files;
    for (const fs::path source : items_of(variable(params_, "stages"), ",")) {
      const fs::path copy = copy_of("stages", std::to_string(files.size() + 1) / source.filename());
      keep_copy("stages", source, copy);
      files.push_back(readable(source, copy));
    }
    inputs_.stages = read_own_stages(files, task_, found_);
    if (const plan::Input* mdp = input("mdp")) {
      inputs_.production = read_own_production(readable(*mdp), task_, found_);
    }
  }

  const plan::Task& task_;
  const std::map<std::string, std::string>& params_;
  SimulationInputs& inputs_;
  plan::InspectedWorkload& found_;
};

void find_ligand_caches(const plan::Request& request, const Environment& environment,
                        SimulationInputs& inputs) {
  const fs::path& shared = request.storage.class_store;
  const fs::path own =
      request.storage.folder.empty() ? user_places(environment).cache : plan::cache_folder(request);
  const store::StorePaths stores = plan::stores_in(shared, own, request);
  inputs.ligand_cache = stores.own / "ligands/v2";
  inputs.is_ligand_cache_shared = stores.own != own;
  for (const fs::path& folder : stores.folders("ligands")) {
    if (folder / "v2" != inputs.ligand_cache && is_present(folder / "v2")) {
      inputs.other_ligand_caches.push_back(folder / "v2");
    }
  }
}

}  // namespace

std::shared_ptr<const SimulationInputs> inspect_simulation(const plan::Task& task, const plan::World& world,
                                                           plan::InspectedWorkload& found) {
  auto inputs = std::make_shared<SimulationInputs>(
      SimulationInputs{inspect_gromacs(task, world), MdSettings(task.recipe)});
  find_ligand_caches(task.request, world.environment, *inputs);
  SimulationInspector(task, *inputs, found).inspect();
  return inputs;
}

bool needs_repair(const SimulationInputs& inputs) {
  return inputs.options.ph || has_missing_atoms(inputs.system);
}

Strings foresee_preparation_image(const plan::Request& request) {
  const bool needs_it =
      !variable(request.params, "ligand").empty() || !variable(request.params, "ph").empty();
  return needs_it ? Strings{preparation_image} : Strings{};
}

bool needs_preparation_image(const plan::Request& request) {
  if (!request.params.contains("structure") || request.params.contains("top")) return false;
  const PreparationOptions options = options_of(request.params);
  const std::string& structure = request.params.at("structure");
  std::vector<fs::path> ignored;
  return is_present(structure) && at_place(structure, [&] {
           return needs_programs(preparation::prepare_system(structure, options, ignored), options);
         });
}

}  // namespace molrun::workloads
