#include "workloads/gromacs/md_analysis.hpp"

#include <fmt/format.h>

#include <cmath>

#include "workloads/gromacs/other_load.hpp"
#include "workloads/gromacs/system_results.hpp"

namespace molrun::workloads {
namespace {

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
  Strings args{"trajectory", "-s",     "md/start.gro", "-f",    "md/md.xtc",
               "--rmsd",     "--rmsf", "--gyration",   "--join"};
  plan::make_analysis(
      steps.add({.name = "motion", .summary = "Measure how the backbone has moved", .command = {args}}));
}

void sum_up(StepSequence& steps, const RunInput& input) {
  if (!steps.results().contains(steps.work.steps.back().name)) return;
  Values found;
  for (const char* step : {"md", "energy", "motion"}) {
    if (steps.results().contains(step)) {
      found.insert(steps.results().at(step).begin(), steps.results().at(step).end());
    }
  }
  for (const std::string& name :
       words("constraint_warnings ns_per_day temperature temperature_error density density_error "
             "frames rmsd_mean rmsd_last rmsf_mean gyration_mean")) {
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
  if (found.contains("constraint_warnings")) {
    steps.work.headline += "; md/md.log warns that constraints could not be kept, so distrust it";
  }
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
