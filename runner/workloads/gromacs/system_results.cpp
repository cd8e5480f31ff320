#include "workloads/gromacs/system_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace molrun::workloads {
namespace {

using preparation::Change;
using preparation::MolecularSystem;

// Atoms times steps in a second, and bytes for each atom. docs/gromacs.md says where they come from.
constexpr double speed_of_cpu = 1e6;
constexpr double speed_of_gpu = 8e7;
constexpr double bytes_of_stage = 250;
constexpr double bytes_of_xtc_frame = 3.7;
constexpr double bytes_of_trr_frame = 12;
constexpr double steps_of_minimisation = 2000;  // counted as steps of dynamics

// Calls `visit` with the four fields of each line.
template <typename Visit>
void for_each_change(const std::string& text, const Visit& visit) {
  for (const std::string& line : split(text, '\n')) {
    Strings fields = split(printable(line), '\t');
    fields.resize(4);
    if (!fields[0].empty()) visit(fields);
  }
}

// A change of protonation has the chain's index, the residue's index and the state as its detail.
void apply_protonation(const std::string& changes, MolecularSystem& system) {
  for_each_change(changes, [&](const Strings& fields) {
    const Strings detail = words(fields[3]);
    if (detail.size() == 3) {
      system.chains.at(std::stoul(detail[0])).residues.at(std::stoul(detail[1])).state = detail[2];
    }
  });
}

// Null until the topology has been read back.
const Values* built_result(const StepSequence& steps) {
  for (const char* name : {"complex", "topology"}) {
    if (steps.results().contains(name) && steps.results().at(name).contains("chains")) {
      return &steps.results().at(name);
    }
  }
  return nullptr;
}

report::Finding changes_finding(const preparation::Changes& changes) {
  Strings warnings;
  for (const Change& change : changes.list) {
    if (change.is_warning) warnings.push_back(describe(change));
  }
  return {
      "Structure", warnings.empty() ? report::Trust::note : report::Trust::caution,
      fmt::format(
          "The simulated system differs from the file in {}, listed under \"Changes to the structure\".{}",
          count_of(std::ssize(changes.list), "way"),
          warnings.empty() ? "" : " Check above all: " + join(warnings, "; ") + ".")};
}

std::vector<plan::LigandOverview> ligands_of(const SimulationInputs& inputs) {
  std::vector<plan::LigandOverview> ligands;
  for (const preparation::Ligand& ligand : inputs.system.ligands) {
    for (const preparation::LigandCopy& copy : ligand.copies) {
      ligands.push_back({printable(copy[0].name), preparation::label_of(copy), ligand.charge});
    }
  }
  if (!inputs.ready) return ligands;
  for (const preparation::BuiltLigand& ligand : inputs.ready->content.ligands) {
    const std::string name = printable(ligand.name);
    ligands.push_back({name, fmt::format("{} of {}", count_of(ligand.copies, "molecule"), name),
                       static_cast<int>(std::lround(ligand.charge))});
  }
  return ligands;
}

}  // namespace

Values read_built_system(const SimulationInputs& inputs, const fs::path& folder, const fs::path& topology) {
  MolecularSystem system = inputs.system;
  std::string changes = needs_repair(inputs) ? read_file(folder / repair_changes) : "";
  apply_protonation(changes, system);
  for (preparation::Ligand& ligand : system.ligands) {
    if (ligand.source != preparation::ParameterSource::generated) continue;
    const std::string own = read_file(folder / (ligand_stem(ligand) + ".tsv"));
    for_each_change(own, [&](const Strings& fields) {
      if (!fields[3].empty()) ligand.charge = std::stoi(fields[3]);
    });
    changes += own;
  }
  const preparation::BuiltSystem built = summarise_topology(
      preparation::parse_topology(preparation::read_with_includes(folder / topology).text), true);
  if (const Strings differences = find_differences(system, built); !differences.empty()) {
    fail(Fault::work, "the topology that was built does not match the structure: " + first_few(differences),
         "try the default force field; if that is the one, this is a fault in molrun, so please report it "
         "with the structure",
         join(differences, "\n"));
  }
  for (const std::string& label : chosen_histidines(system, built)) {
    changes += "protonation\tpdb2gmx has chosen the protons of histidines\t" + label + "\n";
  }
  Values result = metrics_of(built);
  result.insert({{"changes", changes}, {"solute_atoms", built.atoms}});
  return result;
}

Values metrics_of(const preparation::BuiltSystem& built) {
  std::int64_t ligands = 0;
  for (const preparation::BuiltLigand& ligand : built.ligands) ligands += ligand.copies;
  return {{"chains", static_cast<std::int64_t>(built.chains.size())},
          {"residues", count_residues(built)},
          {"net_charge", static_cast<std::int64_t>(std::llround(built.charge))},
          {"disulfides", static_cast<std::int64_t>(built.disulfides.size())},
          {"ligands", ligands}};
}

void give_overview(StepSequence& steps, const std::vector<preparation::MdpFile>& stages) {
  const SimulationInputs& inputs = steps.inputs;
  if (inputs.atoms == 0) return;
  const double atoms =
      static_cast<double>(inputs.atoms) * (!inputs.ready && has_four_sites(steps.param("water")) ? 1.3 : 1);
  const double cpu_speed = speed_of_cpu * steps.context.cpus;
  const double speed =
      (steps.context.gpus > 0 ? speed_of_gpu * steps.context.gpus : cpu_speed) * steps.context.nodes;
  double bytes = bytes_of_stage;
  double seconds = 0;
  for (const preparation::MdpFile& mdp : stages) {
    const auto frames = [&](const char* key) {
      const double interval = parse_number(mdp.get(key)).value_or(0);
      return interval > 0 ? std::max(0.0, mdp.steps()) / interval : 0;
    };
    bytes += bytes_of_stage + bytes_of_xtc_frame * frames("nstxout-compressed") +
             bytes_of_trr_frame * (frames("nstxout") + frames("nstvout") + frames("nstfout"));
    seconds += mdp.is_minimisation() ? steps_of_minimisation / cpu_speed : std::max(0.0, mdp.steps()) / speed;
  }
  steps.work.system = {
      .chains =
          static_cast<int>(inputs.ready ? inputs.ready->content.chains.size() : inputs.system.chains.size()),
      .residues = inputs.ready ? count_residues(inputs.ready->content) : count_residues(inputs.system),
      .ligands = ligands_of(inputs),
      .changes = inputs.system.changes.list,
      .atoms = std::llround(atoms),
      .disk_bytes = std::llround(std::min(atoms * bytes, 1e18)),
      .seconds = std::round(std::min(atoms * seconds, 1e12))};
}

void report_system(StepSequence& steps) {
  const Values* result = built_result(steps);
  if (result == nullptr) return;
  for (const std::string& name : words("chains residues net_charge disulfides ligands")) {
    steps.work.metrics[name] = result->at(name);
  }
  preparation::Changes changes = steps.inputs.system.changes;
  for_each_change(text_in(*result, "changes"),
                  [&](const Strings& fields) { changes.add(fields[0], fields[1], fields[2]); });
  Strings lines;
  Table table{.header = {"change", "where"}};
  for (const Change& change : changes.list) {
    lines.push_back(describe(change));
    if (change.places.size() > 3) table.rows.push_back({change.text, join(change.places, ", ")});
    if (change.kind == "membrane" && !steps.work.headline.empty()) {
      steps.work.headline += "; it looks like a MEMBRANE PROTEIN, and is in plain water";
    }
  }
  if (!table.rows.empty()) lines.emplace_back("The full report names every place.");
  if (!lines.empty()) {
    steps.work.sections.push_back({.title = "Changes to the structure",
                                   .note = join(lines, "\n"),
                                   .findings = {changes_finding(changes)},
                                   .is_result = true});
  }
  if (!table.rows.empty()) {
    steps.work.sections.push_back({.title = "All places of those changes", .table = table});
  }
}

std::string solute_selection(const StepSequence& steps) {
  if (const Values* result = built_result(steps); result != nullptr && result->contains("solute_atoms")) {
    return "atomnr 1 to " + text_in(*result, "solute_atoms");
  }
  Strings names = words("SOL HOH WAT TIP3 NA CL K SOD CLA POT Na+ Cl- K+");
  if (steps.inputs.ready) append(names, steps.inputs.ready->content.solvent);
  return "not resname \"" + join(names, "\" \"") + "\"";
}

}  // namespace molrun::workloads
