// The steps of a simulation, of which each follows the one before.
#pragma once

#include "workloads/gromacs/md_inputs.hpp"

namespace molrun::workloads {

// A builder that appends gmx tools, grompp and minimisations to the plan of gromacs-prepare or gromacs-md.
class StepSequence {
 public:
  StepSequence(const SimulationInputs& simulation, const plan::WorkContext& work_context,
               plan::Work& planned);

  plan::Step& add(plan::Step step);

  // `before` is shell text that leads up to the tool, for one that asks a question, edits its input, or
  // writes its paths into a file.
  plan::Step& add_tool(const std::string& name, const std::string& summary, const Strings& args,
                       const std::vector<fs::path>& outputs, const std::string& before = "");

  // These make NAME/NAME.tpr from where the last stage ended, with molrun's settings or the user's.
  void add_grompp(Stage stage, const std::string& name, const std::string& topology = "system/topol.top");
  void add_grompp(const OwnStage& stage);

  void add_minimisation(const std::string& name);

  // The next stage starts from STEM.gro, and with its velocities from STEM.cpt.
  void continue_from(const std::string& stem, bool has_checkpoint);

  // The short steps between simulations keep the GPUs, or Slurm would need a job for each.
  void keep_gpus(bool keeps) { keeps_gpus_ = keeps; }
  void finish();

  [[nodiscard]] std::string param(const std::string& name) const { return text_in(context.params, name); }
  [[nodiscard]] const plan::Results& results() const { return context.facts.results; }

  const SimulationInputs& inputs;
  const plan::WorkContext& context;
  plan::Work& work;
  std::string gmx;

 private:
  plan::Step& add_grompp(const std::string& name, const std::string& topology, bool is_restrained,
                         int warnings, const std::string& before);

  std::string start_;
  bool start_has_checkpoint_ = false;
  std::string reference_ = "system/conf.gro";  // for position restraints
  bool keeps_gpus_ = false;
  Strings borrowers_;  // the steps that hold GPUs without using them
};

}  // namespace molrun::workloads
