#include "workloads/gromacs/step_sequence.hpp"

#include "workloads/gromacs/mdrun.hpp"

namespace molrun::workloads {
namespace {

Values read_minimisation(const fs::path& folder, const std::string& stem) {
  const std::string tail = read_tail(folder / (stem + ".log"), 8192);
  const auto force = parse_number(Pattern(R"(Maximum force\s+=\s+(\S+))").find_in(tail).value_or(""));
  if (!force || *force > 1e5) {
    fail(Fault::work, "after the minimisation, the largest force is still too high to start a simulation",
         "two atoms overlap; " + stem + ".log gives the number of one of them, which you can look up in " +
             stem + ".gro");
  }
  return {{"maximum_force", *force}};
}

std::string mdp_path(const std::string& name) { return name + "/" + name + ".mdp"; }

}  // namespace

StepSequence::StepSequence(const SimulationInputs& simulation, const plan::WorkContext& work_context,
                           plan::Work& planned)
    : inputs(simulation), context(work_context), work(planned), gmx(simulation.gromacs.gmx(work_context)) {}

plan::Step& StepSequence::add(plan::Step step) {
  if (!work.steps.empty()) step.needs = {work.steps.back().name};
  if (keeps_gpus_ && step.checkpoint.file.empty()) {
    step.gpus = context.gpus;
    borrowers_.push_back(step.name);
  }
  return work.steps.emplace_back(std::move(step));
}

plan::Step& StepSequence::add_tool(const std::string& name, const std::string& summary, const Strings& args,
                                   const std::vector<fs::path>& outputs, const std::string& before) {
  Strings argv = before.empty() ? Strings{} : Strings{"sh", "-c", before + R"( "$@")", "sh"};
  append(argv, {gmx, "-quiet"});
  append(argv, args);
  return add({.name = name, .summary = summary, .command = {argv}, .outputs = outputs});
}

plan::Step& StepSequence::add_grompp(const std::string& name, const std::string& topology, bool is_restrained,
                                     int warnings, const std::string& before) {
  const std::string tpr = name + "/" + name + ".tpr";
  Strings args{
      "grompp", "-f", mdp_path(name), "-c", start_ + ".gro", "-p", topology, "-po", name + "/mdout.mdp",
      "-o",     tpr};
  if (is_restrained) append(args, {"-r", reference_});
  if (start_has_checkpoint_) append(args, {"-t", start_ + ".cpt"});
  if (inputs.ready && !inputs.ready->index.empty()) append(args, {"-n", "system/index.ndx"});
  warnings += count_in(context.params, "allow_warnings").value_or(0);
  if (warnings > 0) append(args, {"-maxwarn", std::to_string(warnings)});
  return add_tool(name + "-input", "Make the .tpr file for " + name, args, {tpr}, before);
}

void StepSequence::add_grompp(Stage stage, const std::string& name, const std::string& topology) {
  const plan::Input* own = stage == Stage::md ? find_named(context.facts.inputs, "mdp") : nullptr;
  if (own == nullptr) {
    add_grompp(name, topology, stage > Stage::em, 0, "").files = {
        {mdp_path(name), inputs.settings.mdp(stage, context.params)}};
  } else if (inputs.production && !inputs.production->is_unchanged) {
    add_grompp(*inputs.production);
  } else {
    // GROMACS reads it only under a name that ends in .mdp.
    add_grompp(name, topology, true, inputs.production ? inputs.production->expected_warnings : 0,
               shell_line({{"cp", "-f", own->path, mdp_path(name)}}) + " &&")
        .inputs = {"mdp"};
  }
}

void StepSequence::add_grompp(const OwnStage& stage) {
  plan::Step& step = add_grompp(stage.name, "system/topol.top", true, stage.expected_warnings, "");
  step.summary += ", from " + stage.file_name;
  step.files = {{mdp_path(stage.name), stage.mdp.text()}};
}

// It is short, and a GPU can do little of it.
void StepSequence::add_minimisation(const std::string& name) {
  const std::string stem = name + "/" + name;
  plan::WorkContext on_cpus = context;
  on_cpus.nodes = 1;
  on_cpus.gpus = 0;
  on_cpus.args.clear();
  Mdrun mdrun = mdrun_for(inputs.gromacs, on_cpus, stem + ".tpr", likely_run_input(likely_atoms(inputs)));
  mdrun.wanted.ranks = 1;
  plan::Step& step = add(mdrun.step(name, choose_layout(mdrun.wanted), stem, {"-v"}));
  step.summary = "Minimise the energy, to remove clashes";
  step.outputs = {stem + ".gro"};
  step.definition = {"em"};
  step.read_result = [stem](const fs::path& folder) { return read_minimisation(folder, stem); };
  if (!results().contains(version_step)) step.waits_for = "the build";
  // A ready system's restraints hold it where its maker has put it.
  if (name == "em" && !inputs.ready) reference_ = stem + ".gro";
  continue_from(stem, false);
}

void StepSequence::continue_from(const std::string& stem, bool has_checkpoint) {
  start_ = stem;
  start_has_checkpoint_ = has_checkpoint;
}

// The definitions leave out the GPUs, or a job with another number of them would start the simulations
// afresh.
void StepSequence::finish() {
  for (const std::string& name : borrowers_) {
    plan::Step& step = *find_named(work.steps, name);
    if (!step.definition.empty()) continue;
    for (const std::string& arg : step.command.argv) {
      step.definition.push_back(replace_all(arg, context.facts.folder.string(), ""));
    }
    for (const auto& [file, content] : step.files) step.definition.push_back(content);
  }
}

}  // namespace molrun::workloads
