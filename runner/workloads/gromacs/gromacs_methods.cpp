#include "workloads/gromacs/gromacs_methods.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/versions.hpp"

namespace molrun::workloads {
namespace {

// The name as papers write it, with its citation. One that is not known stays as it is.
std::string cited(const std::string& name) {
  static const Environment known{{"amber03", "Amber ff03 [@duan2003]"},
                                 {"amber99sb", "Amber ff99SB [@hornak2006]"},
                                 {"amber99sb-ildn", "Amber ff99SB-ILDN [@lindorfflarsen2010]"},
                                 {"amber14sb", "Amber ff14SB [@maier2015]"},
                                 {"amber19sb", "Amber ff19SB [@tian2020]"},
                                 {"charmm27", "CHARMM22/CMAP [@mackerell2004]"},
                                 {"oplsaa", "OPLS-AA/L [@kaminski2001]"},
                                 {"tip3p", "TIP3P [@jorgensen1983]"},
                                 {"tips3p", "CHARMM's TIP3P [@jorgensen1983]"},
                                 {"tip4p", "TIP4P [@jorgensen1983]"},
                                 {"tip4pew", "TIP4P-Ew [@horn2004]"},
                                 {"spc", "SPC"},
                                 {"spce", "SPC/E [@berendsen1987]"},
                                 {"opc", "OPC [@izadi2014]"},
                                 {"opc3", "OPC3 [@izadi2016]"},
                                 {"V-rescale", "velocity rescaling [@bussi2007]"},
                                 {"Nose-Hoover", "the Nosé–Hoover thermostat [@nose1984; @hoover1985]"},
                                 {"Berendsen", "Berendsen coupling [@berendsen1984]"},
                                 {"C-rescale", "stochastic cell rescaling [@bernetti2020]"},
                                 {"Parrinello-Rahman", "the Parrinello–Rahman barostat [@parrinello1981]"},
                                 {"PME", "particle-mesh Ewald [@essmann1995]"}};
  if (name.starts_with("charmm36")) return name + " [@huang2017]";
  return known.contains(name) ? known.at(name) : name;
}

std::string cited_gromacs(const plan::WorkContext& context) {
  return with_version("GROMACS", context.facts.results) +
         (context.gpus > 0 ? " [@abraham2015; @pall2020]" : " [@abraham2015]");
}

std::string input_name(const StepSequence& steps, const char* param) {
  const plan::Input* input = find_named(steps.context.facts.inputs, param);
  return input != nullptr ? input->source.filename().string() : "the input";
}

void describe_ligands(StepSequence& steps) {
  Strings generated;
  Strings given;
  Strings ions;
  for (const preparation::Ligand& ligand : steps.inputs.system.ligands) {
    if (ligand.source == preparation::ParameterSource::given) given.push_back(ligand.name);
    if (ligand.source != preparation::ParameterSource::generated) continue;
    (ligand.name.ends_with("_ion") ? ions : generated).push_back(replace_all(ligand.name, "_ion", ""));
  }
  Strings& sentences = steps.work.methods;
  if (!generated.empty()) {
    sentences.push_back(
        fmt::format("{} got hydrogens from {} [@landrum], and GAFF2 parameters [@wang2004] with AM1-BCC "
                    "charges [@jakalian2002] "
                    "of one extended conformer from {} [@case2023].",
                    join(generated, ", "), with_version("RDKit", steps.results()),
                    with_version("AmberTools", steps.results())));
  }
  if (!ions.empty())
    sentences.push_back(join(ions, ", ") +
                        " got the 12-6 ion parameters of Li and Merz from AmberTools [@case2023].");
  if (!given.empty())
    sentences.push_back("The parameters of " + join(given, ", ") + " were supplied with the input.");
}

void describe_building(StepSequence& steps) {
  Strings& sentences = steps.work.methods;
  const std::string chains = join(steps.inputs.options.chains, ", ");
  const std::string& assembly = steps.inputs.options.assembly;
  sentences.push_back(fmt::format(
      "The system was built from {}{}{} with the force field {}.", input_name(steps, "structure"),
      assembly.empty() ? "" : ", assembly " + assembly + ",",
      chains.empty() ? "" : " (chains " + chains + ")", cited(steps.inputs.options.force_field.name)));
  if (steps.results().contains("repair")) {
    sentences.push_back("Any missing atoms were built with " + with_version("PDBFixer", steps.results()) +
                        " [@eastman2017].");
  }
  const auto ph = steps.inputs.options.ph;
  sentences.push_back(
      ph ? fmt::format(
               "Protonation states were set for pH {:g} from the pKa values that {} [@olsson2011] predicts.",
               *ph, with_version("PROPKA", steps.results()))
         : "Residues had their usual protonation states at pH 7, unless the file named another.");
  describe_ligands(steps);
  if (!steps.results().contains("ions")) return;
  const bool has_salt = parse_number(steps.param("salt")) > 0;
  sentences.push_back(
      fmt::format("The solute was placed in a dodecahedral box of water, model {}, at least {} nm from its "
                  "faces, and neutralised with "
                  "Na+ or Cl- ions{}.",
                  cited(steps.param("water")), steps.param("margin"),
                  has_salt ? ", with " + steps.param("salt") + " mol/l NaCl added" : ""));
}

}  // namespace

std::string describe_ensemble(const analysis::MdLog& log) {
  const auto setting = [&](const char* key) { return variable(log.settings, key); };
  const double ps = static_cast<double>(log.last_step - log.first_step) * log.timestep;
  Strings temperatures;
  for (const std::string& text : words(setting("ref-t"))) {
    if (!is_one_of(text, temperatures)) temperatures.push_back(text);
  }
  const bool is_stochastic = is_one_of(setting("integrator"), {"sd", "bd"});
  const bool has_thermostat = is_stochastic || !is_one_of(setting("tcoupl"), {"", "No"});
  return fmt::format(
             "{} {} and {}", ps >= 1000 ? fmt::format("{:g} ns", ps / 1000) : fmt::format("{:g} ps", ps),
             has_thermostat ? fmt::format("at {} K, by {},", join(temperatures, " and "),
                                          is_stochastic ? "Langevin dynamics" : cited(setting("tcoupl")))
                            : "without a thermostat",
             is_one_of(setting("pcoupl"), {"", "No"})
                 ? "at constant volume"
                 : fmt::format("at {:g} bar, by {}", parse_number(trim(setting("ref-p"))).value_or(0),
                               cited(setting("pcoupl")))) +
         (log.first_energies.contains("Position Rest.") ? ", with position restraints" : "");
}

std::string describe_algorithms(const analysis::MdLog& log) {
  return fmt::format(
      "The time step was {:g} fs{}. Electrostatics were treated by {} with a cut-off of {} nm, and van der "
      "Waals forces were cut off at {} nm.",
      1000 * log.timestep,
      log.settings.contains("constraints") ? ", with bonds constrained by LINCS [@hess2008]" : "",
      cited(variable(log.settings, "coulombtype")), variable(log.settings, "rcoulomb"),
      variable(log.settings, "rvdw"));
}

void describe_simulation(StepSequence& steps) {
  const plan::Results& results = steps.results();
  Strings& sentences = steps.work.methods;
  if (results.contains("topology") && !steps.inputs.ready) {
    describe_building(steps);
  } else if (results.contains("topology") || results.contains("md-input")) {
    sentences.push_back("The system was taken as it is from " +
                        input_name(steps, steps.inputs.ready ? "structure" : "tpr") + ".");
  }
  Strings stages;
  std::string algorithms;
  for (const plan::Step& step : steps.work.steps) {
    if (!results.contains(step.name)) continue;
    const Values& result = results.at(step.name);
    if (result.contains("maximum_force")) stages.emplace_back("The energy was minimised.");
    if (!result.contains(ensemble_metric)) continue;
    stages.push_back((step.name == "md" ? "The production run lasted " : "The system was equilibrated for ") +
                     text_in(result, ensemble_metric) + ".");
    algorithms = text_in(result, algorithms_metric);
  }
  if (stages.empty()) return;
  sentences.push_back("The calculations were done with " + cited_gromacs(steps.context) + ".");
  append(sentences, stages);
  if (!algorithms.empty()) sentences.push_back(algorithms);
  if (results.contains("motion")) {
    sentences.push_back(std::string("The trajectory was analysed with molrun") +
                        (results.at("motion").contains("helix_mean")
                             ? ", and secondary structure assigned as in DSSP [@kabsch1983]."
                             : "."));
  }
}

void describe_benchmark(const std::vector<Values>& timings, const plan::WorkContext& context,
                        plan::Work& work) {
  const plan::Input* tpr = find_named(context.facts.inputs, "tpr");
  work.methods.push_back(
      fmt::format("The speed of {} was measured on {} of {} atoms, as the ns/day that mdrun reports over {} "
                  "timed steps{}. "
                  "It ran with {}.",
                  cited_gromacs(context),
                  tpr != nullptr ? "the system " + tpr->source.filename().string() : "a box of SPC/E water",
                  text_in(timings.at(0), "atoms"), text_in(timings.at(0), "timed_steps"),
                  timings.size() > 1 ? fmt::format(", taking the median of {} runs", timings.size()) : "",
                  text_in(work.metrics, "layout")));
}

}  // namespace molrun::workloads
