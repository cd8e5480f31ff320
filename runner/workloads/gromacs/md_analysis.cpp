#include "workloads/gromacs/md_analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "workloads/gromacs/other_load.hpp"
#include "workloads/gromacs/system_results.hpp"

namespace molrun::workloads {
namespace {

// The selection of the largest ligand that is more than an ion. Empty if there is none.
std::string main_ligand(const preparation::MolecularSystem& system) {
  std::pair<std::size_t, std::string> largest{1, ""};
  for (const preparation::Ligand& ligand : system.ligands) {
    std::size_t atoms = 0;
    for (const preparation::SystemResidue& residue : ligand.copies.at(0)) atoms += residue.atoms.size();
    if (atoms > largest.first) {
      largest = {atoms, ligand.residue_name.empty() ? ligand.name : ligand.residue_name};
    }
  }
  if (largest.second.empty()) return "";
  std::size_t residues = 0;  // a free amino acid has the name of some of these
  for (const preparation::SystemChain& chain : system.chains) residues += chain.residues.size();
  return fmt::format(R"(resname "{:.5}" and resindex > {})", largest.second, residues);
}

// What needs the whole protein, with its hydrogens.
Strings measures_of_whole_protein(const StepSequence& steps, const RunInput& input) {
  if (!is_one_of(input.saved_groups, {"", "Protein", "non-Water"})) return {};
  Strings options{"--hbonds", "Protein", "--sasa", "Protein", "--dssp", "--periodic-distance"};
  if (const std::string ligand = main_ligand(steps.inputs.system);
      !ligand.empty() && input.saved_groups != "Protein") {
    append(options, {"--ligand", ligand});
  }
  return options;
}

void add_plots(StepSequence& steps, const RunInput& input) {
  steps.add_tool("terms", "Take the main terms out of the energy file",
                 {"energy", "-f", "md/md.edr", "-o", "md/energy.xvg"}, {"md/energy.xvg"},
                 R"(printf '%s\n' Potential Total-Energy Temperature Pressure Density |)");
  plan::make_analysis(
      steps.add({.name = "energy", .summary = "Plot them", .command = {{"energy", "md/energy.xvg"}}}));
  const std::string& group = input.saved_groups;
  if (!input.writes_xtc || !input.has_protein ||
      !is_one_of(group, {"", "Protein", "Protein-H", "Backbone", "MainChain", "non-Water"})) {
    return steps.work.sections.push_back({.title = "Motion",
                                          .note =
                                              "There is no RMSD or RMSF, since the .tpr file writes no xtc "
                                              "file with a standard group of a protein."});
  }
  // Unlike the .tpr file, any release can read this.
  steps.add_tool("reference", "Write the structure that the production began with",
                 {"editconf", "-f", production_tpr, "-ndef", "-o", "md/start.gro"}, {"md/start.gro"},
                 "echo " + (group.empty() ? "System" : group) + " |");
  const Strings files{"trajectory", "-s", "md/start.gro", "-f", "md/md.xtc"};
  const auto add_measures = [&](const std::string& name, const std::string& summary,
                                const Strings& options) -> plan::Step& {
    plan::Step& step = steps.add({.name = name, .summary = summary, .command = {files}});
    append(step.command.argv, options);
    plan::make_analysis(step);
    return step;
  };
  Strings options{"--rmsd", "--rmsf", "--gyration", "--pca", "--film"};
  const Strings more = measures_of_whole_protein(steps, input);
  // A system from elsewhere may lack hydrogens or a box, and that must not fail a finished simulation.
  const bool is_built_here = std::ranges::any_of(steps.inputs.system.chains,
                                                 [](const auto& chain) { return chain.residues.size() > 1; });
  if (is_built_here) append(options, more);
  add_measures("motion", "Measure how the protein has moved", options);
  if (!is_built_here && !more.empty()) {
    add_measures("shape", "Measure the protein's hydrogen bonds, surface and secondary structure", more)
        .may_fail = true;
  }
}

// What the headline says of results that cannot be taken as they are.
std::string caveats_of(const Values& found) {
  std::string text;
  if (text_in(found, "rmsd_drifts") == "true") text += "; its RMSD still drifts";
  if (const double nearest = number_in(found, "periodic_distance_min").value_or(HUGE_VAL); nearest < 1) {
    text += fmt::format(
        "; the protein comes within {:.2f} nm of its periodic image, so give a larger --margin", nearest);
  }
  if (found.contains("constraint_warnings")) {
    text += "; md/md.log warns that constraints could not be kept, so distrust it";
  }
  return text;
}

void sum_up(StepSequence& steps, const RunInput& input) {
  if (!steps.results().contains(steps.work.steps.back().name)) return;
  Values found;
  for (const char* step : {"md", "energy", "motion", "shape"}) {
    if (steps.results().contains(step)) {
      found.insert(steps.results().at(step).begin(), steps.results().at(step).end());
    }
  }
  for (const std::string& name :
       words("constraint_warnings ns_per_day temperature temperature_error density density_error "
             "frames rmsd_mean rmsd_last rmsf_mean gyration_mean hbonds_mean sasa_mean helix_mean sheet_mean "
             "periodic_distance_min ligand_rmsd_mean ligand_bound")) {
    if (found.contains(name)) steps.work.metrics[name] = found.at(name);
  }
  const double length = std::round(static_cast<double>(input.steps) * input.timestep * 1e3) / 1e6;
  steps.work.metrics.insert({{"atoms", input.atoms}, {"length_ns", length}});
  steps.work.headline = fmt::format("{} ns of {} atoms", length, input.atoms);
  for (const auto& [name, format] : {std::pair("temperature", " at {:.1f} K"),
                                     {"density", " and {:.0f} kg/m3"},
                                     {"rmsd_last", "; the backbone ends {:.2f} nm from its start"}}) {
    if (const auto value = number_in(found, name)) {
      steps.work.headline += fmt::format(fmt::runtime(format), *value);
    }
  }
  steps.work.headline += caveats_of(found);
  report::Section& section = steps.work.sections.emplace_back();
  if (found.contains("constraint_warnings")) {
    section.findings.push_back(
        {"Stability", report::Trust::poor,
         "Constraints could not be kept, which means that the system was near to blowing up. "
         "md/md.log says where."});
  }
  const auto mean = number_in(found, "temperature");
  if (const auto wanted = number_in(found, "set_temperature");
      mean && wanted && std::abs(*mean - *wanted) > 5) {
    section.findings.push_back(
        {"Temperature", report::Trust::caution,
         fmt::format("Its mean is {:.0f} K, and the thermostat is set to {:g} K. Equilibrate for longer.",
                     *mean, *wanted)});
  }
  section.findings.push_back(
      {"Replicas", report::Trust::note,
       "One trajectory may do what another would not. --replicas 3 shows what repeats."});
  report_other_load({found}, steps.work);
}

// Clustering makes each molecule whole, and keeps chains and ligands together across the edge of the box.
void add_solute(StepSequence& steps, const RunInput& input) {
  const SimulationInputs& inputs = steps.inputs;
  const bool has_polymer = input.has_protein || !inputs.system.chains.empty() ||
                           (inputs.ready && !inputs.ready->content.chains.empty());
  if (!input.writes_xtc || !has_polymer || !is_one_of(input.saved_groups, {"", "Protein", "non-Water"})) {
    return;
  }
  const std::string script =
      R"("$0" -quiet select -s md/md.tpr -select "$1" -on solute/solute.ndx && )"
      R"(set -- "$0" -quiet trjconv -s md/md.tpr -f md/md.xtc -n solute/solute.ndx -pbc cluster -center && )"
      R"("$@" -dump 0 -o solute/solute.pdb && "$@" -o solute/solute.xtc)";
  steps.add({.name = "solute",
             .summary = "Write the solute's trajectory, whole and centred, with a structure to view it with",
             .command = {{"sh", "-c", script, steps.gmx,
                          input.saved_groups == "Protein" ? R"(group "Protein")" : solute_selection(steps)}},
             .may_fail = true,
             .outputs = {"solute/solute.ndx", "solute/solute.pdb", "solute/solute.xtc"}});
}

}  // namespace

void add_md_analysis(StepSequence& steps, const RunInput& input) {
  add_plots(steps, input);
  add_solute(steps, input);
  sum_up(steps, input);
}

}  // namespace molrun::workloads
