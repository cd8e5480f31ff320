#include "plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "plan/cluster_fit.hpp"
#include "plan/recipe_steps.hpp"
#include "plan/storage_access.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::plan {
namespace {

int cpus_of(const Task& task) { return cpus_for(task.execution, task.facts.machine); }

std::string mark_of(const Task& task, const Step& step) {
  return fmt::format("molrun-{}-{}", sha256(task.facts.folder.string()).substr(0, 12), step.name);
}

// With the job in it, as a job that is killed may leave its copy half made.
std::string unpacked_name(const Task& task, const Step& step) {
  const std::string job = task.execution.allocation.value_or(host::Allocation{.job = "image"}).job;
  return mark_of(task, {.name = step.image.empty() ? job : job + "-" + sha256(step.image).substr(0, 6)});
}

void require_use_of_nodes(const Task& task, const Plan& plan) {
  const bool is_spread = std::ranges::any_of(plan.steps, [&](const Step& step) {
    return task.execution.runtime->uses_srun({.spread = {step.nodes, step.ranks}});
  });
  if (is_spread && !task.execution.is_remote && !task.execution.allocation) {
    const runtimes::RuntimeKind& runtime = task.execution.runtime->kind();
    fail(Fault::usage,
         runtime.needs_slurm ? "the runtime " + runtime.name + " needs Slurm"
                             : "several nodes or ranks need Slurm",
         "name a cluster with --site, or add --scheduler slurm");
  }
  if (task.asked.nodes.value_or(1) == 1 ||
      std::ranges::any_of(plan.steps, [](const Step& step) { return step.nodes > 1; })) {
    return;
  }
  fail(Fault::usage, "--nodes: no step of " + task.recipe.name + " uses several nodes",
       "leave the option out");
}

void require_use_of_gpus(const Task& task, const Plan& plan) {
  // A child run is offered its parent's GPUs, whether or not it has a use for them.
  if (task.asked.gpus.value_or(0) == 0 || !task.request.parent.empty() ||
      std::ranges::any_of(plan.steps, [](const Step& step) { return step.gpus > 0; })) {
    return;
  }
  fail(Fault::usage, "--gpus: no step of " + task.recipe.name + " uses a GPU", "leave the option out");
}

void require_one_writer(const Plan& plan, const catalog::Recipe& recipe) {
  std::map<fs::path, std::string> writers;
  for (const char* own : {"run.json", "report.html", "inputs", "logs", "state", "previous"}) {
    writers[own] = "molrun";
  }
  // In this order, what lies in a folder comes right after the folder.
  const auto find_overlap = [&](const fs::path& output) {
    const auto below = writers.lower_bound(output);
    if (below != writers.end() && is_within(below->first, output)) return below;
    for (fs::path above = output.parent_path(); !above.empty(); above = above.parent_path()) {
      if (writers.contains(above)) return writers.find(above);
    }
    return writers.end();
  };
  for (const Step& step : plan.steps) {
    const std::vector<fs::path> outputs = step.call ? std::vector<fs::path>{step.name} : step.outputs;
    for (const fs::path& output : outputs) {
      const auto other = find_overlap(output);
      if (other == writers.end()) continue;
      const catalog::StepSpec* spec = catalog::find_step(recipe, step.name);
      fail(Fault::usage,
           fmt::format("{}: step '{}' would write {}, but {} writes {}",
                       spec != nullptr ? spec->place : recipe.source.string(), step.name, output.string(),
                       other->second, other->first.string()),
           step.call ? "a step that is a recipe runs in a folder of its name: give the step another name"
                     : "each file has one writer: give the output another name");
    }
    for (const fs::path& output : outputs) writers[output] = "step '" + step.name + "'";
  }
}

WorkContext context_of(const Task& task, const Values& params) {
  return {.params = params,
          .env = task.request.env,
          .facts = task.facts,
          .cpus = cpus_of(task),
          .gpus = task.execution.lease_request.gpus,
          .nodes = task.request.nodes.value_or(1),
          .targets = task.request.targets,
          .args = task.request.args,
          .extended_length = task.request.extended_length};
}

// Paths are the same inside and outside, so one command serves every runtime.
std::vector<catalog::Mount> mounts_of(const Task& task) {
  const Facts& facts = task.facts;
  std::vector<catalog::Mount> mounts;
  const auto add = [&](const catalog::Mount& mount) {
    std::erase_if(mounts, [&](const catalog::Mount& other) { return other.target == mount.target; });
    mounts.push_back(mount);
  };
  // Of two at one place the later wins: a user's bind can make an input folder writable.
  for (const Input& input : facts.inputs) {
    const fs::path folder = input.path.parent_path();
    const fs::path path = input.with_folder && !catalog::is_system_folder(folder) ? folder : input.path;
    if (!is_within(path, facts.folder)) add({path, path, true});
  }
  for (const Input& input : facts.inputs) {
    if (!input.writable) continue;
    std::erase_if(mounts, [&](const catalog::Mount& other) { return is_within(other.target, input.path); });
    add({input.path, input.path, false});
  }
  for (const catalog::Mount& bind : task.request.binds) add(bind);
  add({facts.folder, facts.folder, false});
  const bool reads_copies =
      std::ranges::any_of(facts.inputs, [](const Input& input) { return input.name != recipe_input; });
  if (reads_copies) add({inputs_folder(facts.folder), inputs_folder(facts.folder), true});
  return mounts;
}

void check_visibility(const Task& task, const Plan& plan, std::vector<Problem>& problems) {
  const ExecutionEnvironment& execution = task.execution;
  const auto require_seen = [&](const fs::path& path, const std::string& fix) {
    if (const auto problem = why_unseen(path, fix, task.request, execution.lease_request.root)) {
      problems.push_back(*problem);
    }
  };
  require_seen(own_path(), "install molrun on shared storage, such as your home folder");
  require_seen(task.facts.folder, "give --out a folder on shared storage");
  for (const catalog::Mount& mount : mounts_of(task)) {
    if (!is_within(mount.source, task.facts.folder) && is_present(mount.source)) {
      require_seen(mount.source, "move it to shared storage");
    }
  }
  std::set<fs::path> of_steps;
  for (const Step& step : plan.steps) {
    for (const catalog::Mount& mount : step.mounts) of_steps.insert(mount.source);
  }
  for (const fs::path& path : of_steps) require_seen(path, "name a place on shared storage instead");
  if (!execution.image_file.empty()) {
    require_seen(execution.image_file, "keep images on shared storage, with 'store'");
  }
}

void check_folders(const Task& task, const Plan& plan, std::vector<Problem>& problems) {
  // Storage that is absent has been reported already.
  if (const fs::path& storage = task.request.storage.folder; storage.empty() || is_present(storage)) {
    if (const auto problem = why_no_runs_in(task.facts.folder)) problems.push_back(*problem);
  }
  const auto takes_lease = [&](const Step& step) {
    return !step.call && host::needs_lease(lease_request_of(task, step));
  };
  if (task.execution.is_remote || std::ranges::none_of(plan.steps, takes_lease)) return;
  if (const auto problem = why_no_leases_in(task.execution.lease_request.folder)) {
    problems.push_back(*problem);
  }
}

}  // namespace

Plan make_plan(const Task& task) {
  const Values params = typed_params(task.request, task.recipe);
  const WorkContext context = context_of(task, params);
  Plan plan{plan_recipe_steps(task.recipe, task.request, context), context.cpus, context.gpus, context.nodes};
  if (task.workload.plan) {
    task.workload.plan(context, plan);
    const Environment shared = recipe_variables(task.recipe, task.request, context);
    for (Step& step : plan.steps) {
      if (catalog::find_step(task.recipe, step.name) == nullptr) step.recipe_env = shared;
    }
  }
  require_one_writer(plan, task.recipe);
  require_use_of_gpus(task, plan);
  require_use_of_nodes(task, plan);
  steps_due(task, plan);  // for its complaint
  return plan;
}

Step replan_step(const Task& task, const std::string& name) {
  const Values params = typed_params(task.request, task.recipe);
  return plan_recipe_step(*catalog::find_step(task.recipe, name), task.recipe, task.request,
                          context_of(task, params));
}

std::size_t steps_due(const Task& task, const Plan& plan) {
  const std::string& until = task.request.until;
  if (until.empty()) return plan.steps.size();
  const Step* last = find_named(plan.steps, until);
  if (last == nullptr) {
    fail(Fault::usage, "--until: there is no step '" + until + "'", suggest(until, names_of(plan.steps)));
  }
  return static_cast<std::size_t>(last - plan.steps.data()) + 1;
}

std::vector<int> parts_of(const Task& task, const Plan& plan) {
  const auto kind = [&](const Step& step) {
    return std::tuple(
        step.gpus > 0 || task.request.site.cluster.needs_gpu || (step.is_brief && plan.gpus > 0),
        step.nodes > 1, step.call ? step.name : "");
  };
  std::vector<int> parts;
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    parts.push_back(i == 0 ? 0
                           : parts.back() + static_cast<int>(kind(plan.steps[i]) != kind(plan.steps[i - 1])));
  }
  return parts;
}

host::LeaseRequest lease_request_of(const Task& task, const Step& step) {
  host::LeaseRequest wanted = execution_of(task, step).lease_request;
  wanted.mark = mark_of(task, step);
  wanted.gpus = step.gpus;
  if (!step.gpu_indices.empty()) {
    std::erase_if(wanted.candidates,
                  [&](const host::Gpu& gpu) { return std::ranges::count(step.gpu_indices, gpu.index) == 0; });
  }
  if (!task.execution.is_remote && !task.execution.allocation) {
    wanted.cpus = task.request.cpus.value_or(step.cpus);
  }
  return wanted;
}

runtimes::Launch launch_of(const Task& task, const Step& step) {
  runtimes::Launch launch{.command = {.argv = step.command.argv, .env = task.request.env},
                          .name = mark_of(task, step),
                          .unpacked = unpacked_name(task, step),
                          .directory = task.facts.folder,
                          .mounts = mounts_of(task),
                          .spread = {step.nodes, step.ranks, cpus_of(task)},
                          .network = step.network};
  for (const catalog::Mount& mount : step.mounts) {
    std::erase_if(launch.mounts, [&](const catalog::Mount& other) { return other.target == mount.target; });
    launch.mounts.push_back(mount);
  }
  Environment& env = launch.command.env;  // the first to set a variable wins
  env.insert(step.command.env.begin(), step.command.env.end());
  env.insert(step.recipe_env.begin(), step.recipe_env.end());
  env.insert(task.request.inherited_env.begin(), task.request.inherited_env.end());
  if (runtimes::is_parallel(launch.spread)) {
    const catalog::Interconnect& interconnect = task.request.site.cluster.interconnect;
    if (step.mpi) launch.spread.mpi = interconnect.mpi;
    env.insert(task.execution.fabric.begin(), task.execution.fabric.end());
    env.insert(interconnect.env.begin(), interconnect.env.end());
    // The ranks of a container cannot read the shared memory of Slurm's PMIx server.
    env.insert({{"PMIX_MCA_gds", "hash"}, {"MOLRUN_HEAD", task.facts.machine.host}});
  }
  env.emplace(
      "OMP_NUM_THREADS",
      std::to_string(std::max(
          1, (step.cpus > 0 ? step.cpus : cpus_of(task) / task.facts.runs_side_by_side) / step.ranks)));
  env[runtimes::step_variable] = launch.name;
  const auto& grants = task.facts.grants;
  complete_launch(
      launch, execution_of(task, step),
      grants.contains(step.name) ? grants.at(step.name) : host::likely_grant(lease_request_of(task, step)));
  return launch;
}

std::vector<runtimes::Launch> image_launches(const Task& task) {
  Strings images = keys_of(task.step_images);
  if (!task.execution.image.empty()) images.emplace_back();
  const int nodes =
      std::min(task.request.nodes.value_or(1), task.execution.allocation.value_or(host::Allocation{}).nodes);
  std::vector<runtimes::Launch> launches;
  for (const std::string& image : images) {
    launches.push_back(launch_of(task, {.name = "_image", .image = image, .nodes = nodes}));
  }
  return launches;
}

Command full_command(const Task& task, const Step& step) {
  if (step.call) return step.command;
  runtimes::Launch launch = launch_of(task, step);
  Strings& argv = launch.command.argv;
  if (step.is_analysis) argv.front() = own_path();
  if (step.time_limit_seconds > 0) {
    argv.insert(argv.begin(), {"timeout", "--kill-after=10", std::to_string(step.time_limit_seconds)});
  }
  if (!step.is_analysis) return execution_of(task, step).runtime->wrap(launch);
  // It may have to start an image of its own. There is no srun inside a step.
  const runtimes::RuntimeKind& runtime = task.execution.runtime->kind();
  launch.command.env.emplace("MOLRUN_RUNTIME",
                             runtime.inside_step.empty() ? runtime.name : runtime.inside_step);
  launch.mounts.clear();
  launch.setup = {};
  return runtimes::make_runtime(runtimes::containerless_runtime(), own_environment())->wrap(launch);
}

std::vector<Problem> find_problems(const Task& task, const Plan& plan) {
  std::vector<Problem> problems = problems_of(task);
  problems.insert(problems.end(), plan.problems.begin(), plan.problems.end());
  check_folders(task, plan, problems);
  if (task.execution.is_remote) {
    // Away from the cluster, the paths would be others.
    if (host::has_slurm(own_environment())) check_visibility(task, plan, problems);
    // a node's programs are not the login node's
    if (!runtimes::uses_images(*task.execution.runtime)) {
      return problems;
    }
  }
  for (const Step& step : plan.steps) {
    if (step.is_analysis || step.call) continue;
    if (step.has_placeholders && contains(step.command.argv.front(), "{{")) continue;
    if (is_only_on_nodes(execution_of(task, step))) continue;
    for (const Problem& problem : execution_of(task, step).runtime->problems(launch_of(task, step))) {
      if (std::ranges::find(problems, problem.message, &Problem::message) == problems.end()) {
        problems.push_back(problem);
      }
    }
  }
  return problems;
}

}  // namespace molrun::plan
