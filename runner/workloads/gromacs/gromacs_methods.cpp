#include "workloads/gromacs/gromacs_methods.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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
  if (!ions.empty()) {
    sentences.push_back(join(ions, ", ") +
                        " got the 12-6 ion parameters of Li and Merz from AmberTools [@case2023].");
  }
  if (!given.empty()) {
    sentences.push_back("The parameters of " + join(given, ", ") + " were supplied with the input.");
  }
}

// The changes that alter what is simulated. The report lists all of them, with their places.
void describe_changes(StepSequence& steps) {
  Strings left_out;
  Strings& sentences = steps.work.methods;
  for (const preparation::Change& change : steps.inputs.system.changes.list) {
    const auto count = std::ssize(change.places);
    if (change.kind == "missing_atoms" && steps.results().contains("repair")) {
      sentences.push_back(fmt::format("Missing atoms of {} were built with {} [@eastman2017].",
                                      count_of(count, "residue"), with_version("PDBFixer", steps.results())));
    } else if (change.kind == "gap") {
      sentences.push_back(count_of(count, "gap") +
                          (contains(change.text, "filled")
                               ? " in the chains had to be filled with PDBFixer [@eastman2017]."
                               : " in the chains had to be left open, with new ends."));
    } else if (change.kind == "modified_residue") {
      sentences.push_back("Modified residues were changed: " + join(change.places, ", ") + ".");
    } else if (change.kind == "left_out") {
      for (const std::string& place : change.places) {
        const std::string name =
            change.text.starts_with("crystal water") ? "crystal water" : words(place).at(0);
        if (!is_one_of(name, left_out)) left_out.push_back(name);
      }
    }
  }
  if (!left_out.empty()) sentences.push_back("Left out were: " + join(left_out, ", ") + ".");
}

void describe_building(StepSequence& steps) {
  Strings& sentences = steps.work.methods;
  const std::string chains = join(steps.inputs.options.chains, ", ");
  const std::string& assembly = steps.inputs.options.assembly;
  sentences.push_back(fmt::format(
      "The system was built from {}{}{} with the force field {}.", input_name(steps, "structure"),
      assembly.empty() ? "" : ", assembly " + assembly + ",",
      chains.empty() ? "" : " (chains " + chains + ")", cited(steps.inputs.options.force_field.name)));
  describe_changes(steps);
  const auto ph = steps.inputs.options.ph;
  sentences.push_back(
      ph ? fmt::format(
               "Protonation states were set for pH {:g} from the pKa values that {} [@olsson2011] predicts.",
               *ph, with_version("PROPKA", steps.results()))
         : "Protonation states were those usual at pH 7 or named in the file, with those of histidines "
           "chosen by their hydrogen bonds.");
  describe_ligands(steps);
  if (!steps.results().contains("ions")) return;
  const double charge = number_in(steps.work.metrics, "net_charge").value_or(0);
  Strings ions;
  if (charge != 0) {
    ions.push_back(fmt::format("{:.0f} {} to neutralise it", std::abs(charge), charge > 0 ? "Cl-" : "Na+"));
  }
  if (parse_number(steps.param("salt")) > 0) ions.push_back(steps.param("salt") + " mol/l NaCl");
  sentences.push_back(
      fmt::format("The solute, of net charge {:.0f}, was placed at least {} nm from the faces of a "
                  "dodecahedral box of water, model {}{}.",
                  charge, steps.param("margin"), cited(steps.param("water")),
                  ions.empty() ? "" : ", with " + join(ions, " and ")));
  if (steps.work.metrics.contains("atoms")) {
    sentences.push_back("The system had " + text_in(steps.work.metrics, "atoms") + " atoms.");
  }
}

// The thermostat's distinct temperatures; none without one.
Strings set_temperatures(const Environment& settings) {
  const bool is_stochastic = is_one_of(variable(settings, "integrator"), {"sd", "bd"});
  if (!is_stochastic && is_one_of(variable(settings, "tcoupl"), {"", "No"})) return {};
  Strings temperatures;
  for (const std::string& text : words(variable(settings, "ref-t"))) {
    if (!is_one_of(text, temperatures)) temperatures.push_back(text);
  }
  return temperatures;
}

bool has_annealing(const Environment& settings) {
  return std::ranges::any_of(words(variable(settings, "annealing")),
                             [](const std::string& kind) { return kind != "No"; });
}

std::string describe_ensemble(const analysis::MdLog& log) {
  const auto setting = [&](const char* key) { return variable(log.settings, key); };
  const double ps = static_cast<double>(log.last_step - log.first_step) * log.timestep;
  std::string text = ps >= 1000 ? fmt::format("{:g} ns", ps / 1000) : fmt::format("{:g} ps", ps);
  if (const Strings temperatures = set_temperatures(log.settings); temperatures.empty()) {
    text += " without a thermostat";
  } else {
    text += fmt::format(
        " {}, by {} with τ = {} ps,",
        has_annealing(log.settings) ? "with simulated annealing" : "at " + join(temperatures, " and ") + " K",
        setting("tcoupl") == "No" ? "Langevin dynamics" : cited(setting("tcoupl")),
        words(setting("tau-t") + " ?")[0]);
  }
  text += is_one_of(setting("pcoupl"), {"", "No"})
              ? " and at constant volume"
              : fmt::format(" and at {:g} bar, by {} with τ = {} ps",
                            parse_number(trim(setting("ref-p"))).value_or(0), cited(setting("pcoupl")),
                            setting("tau-p"));
  if (log.first_energies.contains("Position Rest.")) text += ", with position restraints";
  for (const auto& [key, name] :
       {std::pair("pull", "pulling"), {"awh", "AWH"}, {"free-energy", "free-energy perturbation"}}) {
    if (!is_one_of(lower_case(setting(key)), {"", "no", "false"})) text += fmt::format(", with {}", name);
  }
  return text;
}

std::string describe_van_der_waals(const Environment& settings) {
  const std::string cutoff = variable(settings, "rvdw") + " nm";
  const std::string modifier = lower_case(variable(settings, "vdw-modifier"));
  return (variable(settings, "vdw-type") == "PME" ? "LJ-PME with a cut-off of " + cutoff
          : modifier.ends_with("switch") ? fmt::format("a {} from {} to {}", replace_all(modifier, "-", " "),
                                                       variable(settings, "rvdw-switch"), cutoff)
                                         : "a cut-off of " + cutoff) +
         (is_one_of(variable(settings, "DispCorr"), {"", "No"}) ? "" : " and a dispersion correction");
}

std::string describe_algorithms(const analysis::MdLog& log, const fs::path& mdout) {
  const std::string bonds = Pattern(R"(\nconstraints\s*=\s*(\S+))")
                                .find_in(lower_case(read_if_readable(mdout).value_or("")))
                                .value_or("");
  const char* which = bonds == "h-bonds" ? "bonds to hydrogen" : bonds == "all-bonds" ? "all bonds" : "bonds";
  return fmt::format(
      "a time step of {:g} fs{}, electrostatics by {} with a cut-off of {} nm, and van der Waals forces with "
      "{}",
      1000 * log.timestep,
      log.settings.contains("constraints") ? fmt::format(" with {} constrained by LINCS [@hess2008]", which)
                                           : "",
      cited(variable(log.settings, "coulombtype")), variable(log.settings, "rcoulomb"),
      describe_van_der_waals(log.settings));
}

// Those that have run so far.
Strings describe_stages(const StepSequence& steps) {
  const plan::Results& results = steps.results();
  Strings stages;
  Strings algorithms;  // of each stage
  for (const plan::Step& step : steps.work.steps) {
    if (!results.contains(step.name)) continue;
    const Values& result = results.at(step.name);
    if (result.contains("maximum_force")) stages.emplace_back("The energy was minimised.");
    if (!result.contains("ensemble")) continue;
    stages.push_back((step.name == "md" ? "The production run lasted "
                      : algorithms.empty()
                          ? "The system was equilibrated for "
                          : fmt::format("Stage {} of the equilibration lasted ", algorithms.size() + 1)) +
                     text_in(result, "ensemble") + ".");
    algorithms.push_back(text_in(result, "algorithms"));
    if (algorithms.size() == 1 || algorithms.back() != algorithms.end()[-2]) {
      stages.push_back((algorithms.size() == 1 ? "The dynamics used " : "From this stage on they used ") +
                       algorithms.back() + ".");
    }
  }
  return stages;
}

}  // namespace

Values read_conditions(const analysis::MdLog& log, const fs::path& mdout) {
  Values conditions{{"ensemble", describe_ensemble(log)}, {"algorithms", describe_algorithms(log, mdout)}};
  if (const Strings temperatures = set_temperatures(log.settings);
      temperatures.size() == 1 && !has_annealing(log.settings)) {
    conditions["set_temperature"] = parse_number(temperatures[0]).value_or(0);
  }
  return conditions;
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
  const Strings stages = describe_stages(steps);
  if (stages.empty()) return;
  sentences.push_back("The calculations were done with " + cited_gromacs(steps.context) + ".");
  append(sentences, stages);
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
      fmt::format("The speed of {} was measured on {} of {} atoms, as the ns/day that mdrun reports{}.",
                  cited_gromacs(context),
                  tpr != nullptr ? "the system " + tpr->source.filename().string() : "a box of SPC/E water",
                  text_in(timings.at(0), "atoms"),
                  timings.size() > 1 ? fmt::format(", taking the median of {} runs", timings.size()) : ""));
  work.methods.push_back(fmt::format("It was launched with {}, and {} steps were timed.",
                                     text_in(work.metrics, "layout"), text_in(timings.at(0), "timed_steps")));
}

}  // namespace molrun::workloads
