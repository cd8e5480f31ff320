// gromacs-prepare: from a structure to a checked, minimised system.
#include <fmt/format.h>

#include "workloads/gromacs/gromacs_methods.hpp"
#include "workloads/gromacs/md_operand.hpp"
#include "workloads/gromacs/system_results.hpp"
#include "workloads/gromacs/system_steps.hpp"

namespace molrun::workloads {
namespace {

void plan_preparation(StepSequence steps) {
  add_system_steps(steps);
  const std::vector<OwnStage>& own = steps.inputs.stages;
  const bool has_own = !own.empty() && own.front().name == "em";
  has_own ? steps.add_grompp(own.front()) : steps.add_grompp(Stage::em, "em");
  steps.add_minimisation("em");
  steps.work.steps.back().metrics = {{"atoms", Pattern(R"(^\s*(\d+)\s*$)"), "em/em.gro"}};
  give_overview(steps,
                {{steps.inputs.settings.mdp(Stage::em, steps.context.params), "the recipe's mdp file"}});
  if (steps.results().contains("em")) {
    for (const char* name : {"atoms", "maximum_force"}) {
      steps.work.metrics[name] = steps.results().at("em").at(name);
    }
    steps.work.headline = fmt::format("{} atoms, minimised to a largest force of {:.0f} kJ/mol/nm",
                                      text_in(steps.work.metrics, "atoms"),
                                      number_in(steps.work.metrics, "maximum_force").value_or(0));
  }
  report_system(steps);
  describe_simulation(steps);
}

plan::InspectedWorkload inspect_preparation(const plan::Task& task, const plan::World& world) {
  plan::InspectedWorkload found;
  found.plan = [inputs = inspect_simulation(task, world, found)](const plan::WorkContext& context,
                                                                 plan::Work& work) {
    plan_preparation({*inputs, context, work});
  };
  return found;
}

}  // namespace

plan::WorkloadKind gromacs_prepare_workload() {
  return {.inspect = inspect_preparation,
          .operands = "STRUCTURE|FOLDER|RUN",
          .read_operands = read_preparation_operands,
          .foresee_images = foresee_preparation_image};
}

}  // namespace molrun::workloads
