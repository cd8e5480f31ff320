#include "workloads/gromacs/system_steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "preparation/given_ligands.hpp"
#include "preparation/step_inputs.hpp"
#include "workloads/gromacs/system_results.hpp"

namespace molrun::workloads {
namespace {

using preparation::Ligand;
using preparation::ParameterSource;

constexpr const char* start_remark = "REMARK     As molrun has prepared it for pdb2gmx\n";

// The programs gain nothing from threads, and two runs are to build the same atoms. A notebook exports a
// backend of Matplotlib that only its own Python has.
Environment python_variables() {
  return {{"MPLBACKEND", "agg"},
          {"OMP_NUM_THREADS", "1"},
          {"PYTHONHASHSEED", "0"},
          {"PYTHONDONTWRITEBYTECODE", "1"}};
}

void require_known_models(const StepSequence& steps) {
  const int year = steps.inputs.gromacs.build(steps.results()).year();
  for (const auto& [option, name] :
       {std::pair("--force-field ", steps.param("force_field")), {"--water ", steps.param("water")}}) {
    if (year == 0 || year >= 2026 || !is_one_of(name, {"amber14sb", "amber19sb", "tip4pew", "opc", "opc3"})) {
      continue;
    }
    fail(Fault::usage, option + name + " needs GROMACS 2026",
         steps.inputs.gromacs.way_to_newer + "; or choose another");
  }
  if (steps.inputs.options.force_field.name.starts_with("gromos")) {
    fail(Fault::usage, "molrun has no settings for GROMOS's force fields",
         "choose another, or bring your own system and mdp files");
  }
}

// Adds the steps that lead from a structure to system/protein.gro and system/protein.top, or with ligands to
// system/complex.gro and system/complex.top.
class SoluteBuilder {
 public:
  explicit SoluteBuilder(StepSequence& steps)
      : steps_(steps), inputs_(steps.inputs), system_(inputs_.system), field_(inputs_.options.force_field) {}

  // Returns those files' stem.
  std::string build() {
    if (!inputs_.released_start.empty()) {
      add_pdb2gmx().files = {{"system/start.pdb", inputs_.released_start}};
      return "system/protein";
    }
    const std::string pdb = start_remark + pdb_for_pdb2gmx(system_, field_);
    if (needs_repair(inputs_)) add_repair(pdb);
    for (const Ligand& ligand : system_.ligands) {
      if (ligand.source == ParameterSource::generated) add_parameters(ligand);
    }
    plan::Step& topology = define(add_pdb2gmx());
    if (!needs_repair(inputs_)) topology.files["system/start.pdb"] = pdb;
    for (const auto& [name, text] : field_.files) {
      topology.files["system/" + field_.name + ".ff/" + name.string()] = text;
    }
    if (!field_.files.empty()) topology.files["system/residuetypes.dat"] = residue_types(system_, field_);
    if (!system_.ligands.empty()) add_complex();
    std::string stem = system_.ligands.empty() ? "system/protein" : "system/complex";
    steps_.work.steps.back().read_result = [&inputs = inputs_, stem](const fs::path& folder) {
      return read_built_system(inputs, folder, stem + ".top");
    };
    return stem;
  }

 private:
  [[nodiscard]] std::string script(const std::string& name) const {
    for (const plan::Input& input : steps_.context.facts.inputs) {
      if (input.name == catalog::placeholder::recipe_dir && input.path.filename() == name) return input.path;
    }
    fail(Fault::usage, "this structure needs " + name + ", which is not among the recipe's files",
         "copy the recipe again from molrun's own");
  }

  // These steps depend on what the user has asked for, and not on the files that molrun makes of that. So a
  // later release, which may prepare it a little differently, does not start a simulation afresh.
  plan::Step& define(plan::Step& step) const {
    step.inputs = {"structure", "ligand", "force_field"};
    step.definition = {step.name, field_.name};
    for (const std::string& name : words("gmx water leave_out keep ph chains assembly gaps trim")) {
      step.definition.push_back(steps_.param(name));
    }
    for (const std::string& text : inputs_.options.ligands) {
      step.definition.push_back(
          text.substr(0, text.size() - preparation::file_of_ligand(text).string().size()));
    }
    return step;
  }

  void add_repair(const std::string& pdb) {
    define(steps_.add(
        {.name = "repair",
         .summary = inputs_.options.ph
                        ? "Build any missing atoms with PDBFixer, and predict pKa values with PROPKA"
                        : "Build the missing atoms with PDBFixer",
         .command = {{"python3", script("repair.py"), "system"}, python_variables()},
         .image = preparation_image,
         .logs_versions = true,
         .files = {{"system/unrepaired.pdb", pdb},
                   {"system/repair.json", repair_job(system_, inputs_.options)}},
         .outputs = {"system/start.pdb", repair_changes}}));
  }

  void add_parameters(const Ligand& ligand) {
    const std::string stem = ligand_stem(ligand);
    plan::Step& step = define(steps_.add(
        {.name = "ligand-" + lower_case(ligand.name),
         .summary =
             "Give " + ligand.name + " its hydrogens, charge and parameters, with RDKit and AmberTools",
         .command = {{"python3", script("parameterise.py"), stem + ".json", inputs_.ligand_cache},
                     python_variables()},
         .image = preparation_image,
         .logs_versions = true,
         .files = {{stem + ".json", ligand_job(ligand, system_, inputs_.options, steps_.param("water"))}},
         .mounts = {{inputs_.ligand_cache, inputs_.ligand_cache, false}},
         .outputs = {stem + "-types.itp", stem + ".itp", stem + ".gro", stem + ".tsv"}}));
    step.fills_cache = inputs_.is_ligand_cache_shared;
    for (const fs::path& cache : inputs_.other_ligand_caches) {
      step.command.argv.push_back(cache);
      step.mounts.push_back({cache, cache, true});
    }
  }

  // Amber's force fields have residues for the ends of chains. For the others pdb2gmx patches the ends, and
  // its first choice is wrong for a cap or a nucleotide.
  [[nodiscard]] bool has_to_choose_termini() const {
    const auto has_other_end = [](const preparation::SystemChain& chain) {
      return chain.is_nucleic || is_cap(chain.residues.front()) || is_cap(chain.residues.back());
    };
    return !field_.is_amber && inputs_.released_start.empty() &&
           (!field_.files.empty() || std::ranges::any_of(system_.chains, has_other_end));
  }

  plan::Step& add_pdb2gmx() {
    const auto joins_chains = [](const auto& bond) { return bond.first.chain != bond.second.chain; };
    return steps_.add_tool(
        "topology", "Add hydrogens, and describe the molecules in " + field_.name,
        {"pdb2gmx", "-f", "start.pdb", "-ff", field_.name, "-water", steps_.param("water"), "-ignh", "-merge",
         std::ranges::any_of(system_.disulfides, joins_chains) ? "all" : "no", "-o", "protein.gro", "-p",
         "protein.top"},
        {"system/protein.gro", "system/protein.top"},
        has_to_choose_termini() ? "cd system && " + shell_line({{"sh", script("choose_termini.sh")}})
                                : "cd system &&");
  }

  void add_complex() {
    plan::Step step{.name = "complex",
                    .summary = "Add the ligands and bound ions",
                    .command = {{"sh", script("add_ligands.sh")}},
                    .outputs = {"system/complex.gro", "system/complex.top"}};
    std::string types;
    std::string molecules;
    for (const Ligand& ligand : system_.ligands) {
      const std::string stem = ligand_stem(ligand);
      append(step.command.argv, {ligand.name, std::to_string(ligand.copies.size())});
      if (ligand.source != ParameterSource::generated) step.files[stem + ".gro"] = gro_of(ligand);
      if (ligand.source == ParameterSource::force_field) continue;
      if (ligand.source == ParameterSource::given) {
        step.files[stem + ".itp"] = ligand.molecule_itp;
        // grompp warns of a type that is defined twice.
        const bool is_first =
            &*std::ranges::find(system_.ligands, ligand.types_itp, &Ligand::types_itp) == &ligand;
        step.files[stem + "-types.itp"] = is_first ? ligand.types_itp : "";
      }
      types += fmt::format("#include \"ligands/{}-types.itp\"\n", ligand.name);
      molecules += fmt::format("#include \"ligands/{}.itp\"\n", ligand.name);
    }
    step.files["system/ligands.itp"] = types + molecules;
    define(steps_.add(step));
  }

  StepSequence& steps_;
  const SimulationInputs& inputs_;
  const preparation::MolecularSystem& system_;
  const preparation::ForceField& field_;
};

void add_solvent(StepSequence& steps, const std::string& solute) {
  steps.add_tool("box", "Put it in a dodecahedron, which takes less water than a cube",
                 {"editconf", "-f", solute + ".gro", "-bt", "dodecahedron", "-d", steps.param("margin"), "-o",
                  "system/box.gro"},
                 {"system/box.gro"});
  steps.add_tool("solvate", "Fill the box with water",
                 {"solvate", "-cp", "system/box.gro", "-cs",
                  has_four_sites(steps.param("water")) ? "tip4p.gro" : "spc216.gro", "-p", "system/water.top",
                  "-o", "system/water.gro"},
                 {"system/water.gro", "system/water.top"}, "cp " + solute + ".top system/water.top &&");
  steps.continue_from("system/water", false);
  steps.add_grompp(Stage::ions, "ions", "system/water.top");
  Strings args{"genion",
               "-s",
               "ions/ions.tpr",
               "-neutral",
               "-conc",
               steps.param("salt"),
               "-seed",
               steps.param("seed"),
               "-p",
               "system/topol.top",
               "-o",
               "system/conf.gro"};
  for (const auto& [option, ion] : {std::pair("-pname", "NA"), {"-nname", "CL"}}) {
    if (const std::string name = variable(steps.inputs.options.force_field.ions, ion);
        !is_one_of(name, {"", ion})) {
      append(args, {option, name});
    }
  }
  steps.add_tool("ions", "Replace some water by ions, until the box is neutral and salty", args,
                 {"system/conf.gro", "system/topol.top"},
                 "cp system/water.top system/topol.top && echo SOL |");
}

void add_ready_system(StepSequence& steps, const ReadySystem& ready) {
  const plan::Input& structure = *find_named(steps.context.facts.inputs, "structure");
  plan::Step& step = steps.add_tool(
      "topology", "Take the system as it is, with the files that its topology includes",
      {"editconf", "-f", structure.path, "-o", "system/conf.gro"}, {"system/conf.gro", "system/topol.top"});
  step.files = {{"system/topol.top", ready.topology}};
  if (!ready.index.empty()) step.files["system/index.ndx"] = ready.index;
  step.inputs = {"structure", "top", "included", "index"};
  step.definition = {"ready"};
  step.read_result = [&ready](const fs::path& /*folder*/) { return metrics_of(ready.content); };
}

}  // namespace

void add_system_steps(StepSequence& steps) {
  if (steps.inputs.ready) {
    add_ready_system(steps, *steps.inputs.ready);
  } else {
    require_known_models(steps);
    add_solvent(steps, SoluteBuilder(steps).build());
  }
  steps.continue_from("system/conf", false);
}

}  // namespace molrun::workloads
