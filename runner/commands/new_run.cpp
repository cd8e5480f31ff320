#include "commands/new_run.hpp"

#include <algorithm>

#include "classes/enrolment.hpp"
#include "commands/secrets.hpp"
#include "execution/run_index.hpp"
#include "plan/child_runs.hpp"
#include "plan/node_axis.hpp"
#include "plan/plan.hpp"
#include "runs/named_outputs.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun::commands {
namespace {

// Drops the options that only affect the terminal, since a job's script repeats the command line.
Strings without_display_options(Strings args, const catalog::Recipe& recipe) {
  const auto dashes = std::ranges::find(args, "--");
  args.erase(std::remove_if(args.begin(), dashes,
                            [&](const std::string& arg) {
                              return is_one_of(arg, {"--json", "--script", "--detach"}) &&
                                     find_named(recipe.params, arg.substr(2)) == nullptr;
                            }),
             dashes);
  return args;
}

// Inside an allocation, a recipe that can use GPUs or nodes gets as many as the allocation asked for.
void take_allocation(plan::Request& request, const catalog::Recipe& recipe, const Environment& environment) {
  const auto allocation = host::allocation_of(environment);
  if (!allocation) return;
  if (!plan::names_gpus(request) && !recipe.all_gpus && recipe.gpus > 0 && allocation->gpus > 0) {
    const auto job = allocation->gpus > 1 ? host::ask_job_gpus(*allocation, environment) : std::nullopt;
    request.gpus =
        std::clamp(job.value_or(host::JobGpus{}).requested.value_or(allocation->gpus), 1, allocation->gpus);
  }
  if (!request.nodes && std::ranges::any_of(recipe.steps, [](const catalog::StepSpec& step) {
        return step.nodes.has_value();
      })) {
    request.nodes = allocation->nodes;
  }
}

fs::path choose_folder(const std::optional<fs::path>& typed, const std::string& id,
                       const plan::Request& request, const plan::World& world) {
  if (typed && typed->empty()) fail(Fault::usage, "--out is empty", "name a folder");
  // With links resolved, a run has one path however it is reached.
  const fs::path folder =
      absolute_path(typed ? *typed : plan::data_folder(request, world.environment) / "runs" / id);
  return is_present(folder) ? fs::canonical(folder) : folder;
}

void check_analyses(const plan::Task& task, const plan::World& world, const AnalysisCheck& check) {
  if (task.recipe.children.empty() &&
      std::ranges::none_of(task.recipe.steps, &catalog::StepSpec::is_analysis)) {
    return;
  }
  plan::for_each_planned_run(task, world, [&](const plan::PlannedRun& run) {
    for (const plan::Step& step : run.plan.steps) {
      const catalog::StepSpec* spec = catalog::find_step(run.task.recipe, step.name);
      if (spec == nullptr || !step.is_analysis || step.has_placeholders) continue;
      at_place(spec->place, [&] {
        check({step.command.argv.begin() + 2, step.command.argv.end()}, step.gpus > 0);
      });
    }
  });
}

}  // namespace

ChosenRecipe choose_recipe(const std::string& name, const plan::World& world) {
  ChosenRecipe chosen{.recipe = world.catalog.recipe(name),
                      .course = classes::joined_course(world.environment)};
  if (world.workloads.contains(chosen.recipe.uses)) chosen.workload = world.workloads.at(chosen.recipe.uses);
  chosen.recipe.takes_args |= chosen.workload.takes_args;
  return chosen;
}

plan::Request build_request(const ChosenRecipe& chosen, const RunOptions& options, const plan::World& world) {
  const catalog::Recipe& recipe = chosen.recipe;
  plan::Request request = resolve_settings(options.settings, chosen.course, world);
  request.recipe = recipe.source;
  request.params = options.params;
  request.image = read_image(options.image, world);
  request.args = options.args;
  request.sweep = options.sweep;
  request.until = options.until;
  if (plan::Axis* images = find_named(request.sweep, "image");
      images != nullptr && find_named(recipe.params, "image") == nullptr) {
    for (std::string& text : images->values) text = read_image(text, world);
  }
  classes::apply_class_defaults(chosen.course, recipe, request);
  runs::resolve_run_outputs(request, recipe, world.environment);
  if (chosen.workload.read_operands && !(options.may_lack_inputs && options.operands.empty())) {
    Strings operands = options.operands;
    for (std::string& operand : operands) operand = runs::resolve_run_output(operand, world.environment);
    chosen.workload.read_operands(operands, request);
  }
  request.command_line.args =
      without_secrets(without_display_options(options.command_line, recipe), request.secrets);
  request.command_line.directory = fs::current_path();
  take_allocation(request, recipe, world.environment);
  return request;
}

NewRun survey_new_run(plan::Request request, const ChosenRecipe& chosen, const RunOptions& options,
                      const plan::World& world) {
  classes::admit_to_class(chosen.course, chosen.recipe, request);
  schedulers::scheduler_named(request.scheduler).inspect_cluster(request, world.environment);
  if (const auto workload = world.workloads.find(chosen.recipe.uses);
      workload != world.workloads.end() && workload->second.choose_software) {
    workload->second.choose_software(request, chosen.recipe, options.settings.runtime.empty(), world);
  }
  plan::resolve_nodes(request, chosen.recipe, world.environment);
  const std::string id = execution::new_run_id(chosen.recipe.name);
  const fs::path folder = choose_folder(options.folder, id, request, world);
  plan::Task task = plan::survey(std::move(request), chosen.recipe, folder, world);
  if (options.check_analysis && !options.may_lack_inputs) check_analyses(task, world, options.check_analysis);
  return {id, std::move(task)};
}

}  // namespace molrun::commands
