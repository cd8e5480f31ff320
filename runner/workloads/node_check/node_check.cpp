// node-check: a step for each check of each device, so that one that fails, crashes or hangs hides no other.
#include <fmt/core.h>

#include <algorithm>

#include "plan/world.hpp"
#include "workloads/node_check/salt.hpp"
#include "workloads/node_check/verdict.hpp"

namespace molrun::workloads {
namespace {

constexpr int most_check_threads = 16;  // the crystal is too small for more

Values read_copies(const fs::path& folder) {
  Values routes;
  for_each_line(folder / "copies.tsv", [&](std::string_view line) {
    const Strings cells = split(line, '\t');
    if (cells.size() >= 3) routes[cells[0] + " " + cells[1]] = parse_numeric(cells[2]).value_or(cells[2]);
  });
  return routes;
}

// Adds the checks in stages. The steps of a stage run side by side, each on its own GPU.
class CheckPlanner {
 public:
  CheckPlanner(const CheckedNode& node, const plan::WorkContext& context, plan::Work& work)
      : node_(node), context_(context), work_(work), stage_(names_of(work.steps)) {}

  void add_pytorch() {
    add_for_each_device("pytorch", [&](plan::Step& step) {
      step.summary = "Compute a known product, time another, and train a network";
      step.command.argv = python("node_check.py", {"device", std::to_string(step.gpus)});
      step.metrics = {{"version", Pattern("^version: (.+)"), {}, true},
                      {"tflops", Pattern(R"(^tflops: (\S+))")}};
      if (step.gpus == 0) step.command.env.clear();  // the CPU's speed is that of all its threads
    });
    const std::vector<int> places = working_devices(context_);
    if (places.empty()) return;
    const std::string gpus = std::to_string(context_.gpus > 0 ? places.size() : 0);

    plan::Step copies = step_on(copies_step, places);
    copies.summary = "Copy along each route, and check what arrives";
    copies.command.argv = python("node_check.py", {"copies", gpus});
    copies.outputs = {"copies.tsv"};
    copies.read_result = read_copies;
    if (context_.gpus > 0) add_stage({copies});
    if (gpus == "1") return;

    plan::Step sum = step_on(all_reduce_step, places);
    sum.summary = "Sum over a process for each device";
    sum.command.argv = python(
        "launch.py", {"--gpus=" + gpus, fmt::format("--cpus={}", std::min(context_.cpus, most_check_threads)),
                      "--nodes=1", "--cpu-processes=2", "--", script("node_check.py"), "all-reduce", gpus});
    sum.metrics = {{"all_reduce_gb_s", Pattern(R"(^all-reduce: (\S+))")}};
    add_stage({sum});
  }

  void add_gromacs() {
    const plan::Facts& facts = context_.facts;
    if (std::ranges::any_of(work_.steps, [&](const plan::Step& step) {
          return step.image == "gromacs" && facts.failures.contains(step.name);
        })) {
      return;  // there is no crystal
    }
    const bool is_known = facts.results.contains("gromacs-version");
    const bool has_thread_mpi =
        !is_known || text_in(facts.results.at("gromacs-version"), "mpi_library") == "thread_mpi";
    add_for_each_device("gromacs", [&](plan::Step& step) {
      const std::string stem = step.name + "/md";
      step.summary = "Compute the energy of a salt crystal, and conserve it";
      step.image = "gromacs";
      step.command.argv = {
          text_in(context_.params, "gmx"), "-quiet", "mdrun", "-s", "salt/crystal.tpr", "-deffnm", stem};
      append(step.command.argv,
             {"-nb", step.gpus > 0 ? "gpu" : "cpu", "-pin", "off", "-notunepme", "-noconfout"});
      if (has_thread_mpi) append(step.command.argv, {"-ntmpi", "1"});
      step.outputs = {stem + ".log"};
      step.read_result = [stem](const fs::path& folder) {
        return require_salt_energy(analysis::read_mdlog(folder / (stem + ".log")));
      };
    });
  }

  void add_kernels() {
    add_for_each_device("kernels", [](plan::Step& step) {
      step.summary = "Give each of molrun's kernels a problem with a known answer";
      step.command.argv = {"kernels", "--device", step.gpus > 0 ? "hip" : "cpu"};
      plan::make_analysis(step);
    });
  }

 private:
  [[nodiscard]] std::string script(const std::string& name) const {
    return plan::recipe_folder(context_.facts.folder) / "python" / name;
  }

  [[nodiscard]] Strings python(const std::string& name, const Strings& args) const {
    Strings argv{"python3", "-B", script(name)};
    append(argv, args);
    return argv;
  }

  [[nodiscard]] plan::Step step_on(const std::string& name, const std::vector<int>& places) const {
    plan::Step step{
        .name = name, .needs = stage_, .gpus = context_.gpus > 0 ? static_cast<int>(places.size()) : 0};
    for (const int place : places) {
      if (place < std::ssize(node_.gpus)) {
        step.gpu_indices.push_back(node_.gpus[static_cast<std::size_t>(place)].index);
      }
    }
    return step;
  }

  void add_stage(const std::vector<plan::Step>& steps) {
    work_.steps.insert(work_.steps.end(), steps.begin(), steps.end());
    stage_ = names_of(steps);
  }

  void add_for_each_device(const std::string& check, const std::function<void(plan::Step&)>& complete) {
    const int devices = std::max(1, context_.gpus);
    std::vector<plan::Step> steps;
    for (int place = 0; place < devices; ++place) {
      plan::Step& step = steps.emplace_back(step_on(device_step(check, place), {place}));
      step.command.env["OMP_NUM_THREADS"] =
          std::to_string(std::clamp(context_.cpus / devices, 1, most_check_threads));
      complete(step);
    }
    add_stage(steps);
  }

  const CheckedNode& node_;
  const plan::WorkContext& context_;
  plan::Work& work_;
  Strings stage_;  // the steps that the next ones wait for
};

void plan_node_check(const CheckedNode& node, const plan::WorkContext& context, plan::Work& work) {
  // A child run that fails ends its parent, so the prediction comes after all other checks.
  const auto first_prediction = std::stable_partition(work.steps.begin(), work.steps.end(),
                                                      [](const plan::Step& step) { return !step.call; });
  std::vector<plan::Step> predictions(first_prediction, work.steps.end());
  work.steps.erase(first_prediction, work.steps.end());
  // The recipe leaves their GPUs open, so that the image is the variant for this node's GPUs.
  for (plan::Step& step : work.steps) step.gpus = 0;
  CheckPlanner planner(node, context, work);
  if (text_in(context.params, "pytorch") == "true") planner.add_pytorch();
  if (text_in(context.params, "gromacs") == "true") planner.add_gromacs();
  planner.add_kernels();
  for (plan::Step& step : work.steps) {
    step.is_check = step.is_brief = true;
    step.time_limit_seconds = static_cast<int>(number_in(context.params, "timeout").value_or(0));
  }
  for (plan::Step& step : predictions) {
    step.needs = names_of(work.steps);
    step.gpus = std::min(context.gpus, 1);
    step.call->has_gpus = true;
    work.steps.push_back(step);
  }
  work.speed_checks = node_speeds(context.params);
  if (std::ranges::all_of(
          work.steps, [&](const plan::Step& step) { return context.facts.results.contains(step.name); })) {
    judge_node(node, context, work);
  }
}

}  // namespace

plan::WorkloadKind node_check_workload() {
  return {.inspect = [](const plan::Task& task, const plan::World& world) -> plan::InspectedWorkload {
    const CheckedNode node = inspect_node(task, world.environment);
    plan::InspectedWorkload workload{.plan = std::bind_front(plan_node_check, node)};
    // A script that `molrun plan` wrote lists the nodes again when it starts, and they may have changed.
    const std::string wanted = variable(task.request.slurm.values, "nodelist");
    if (task.execution.allocation && !task.request.parent.empty() && !wanted.empty() &&
        wanted.find_first_of(",[") == std::string::npos && wanted != node.name) {
      workload.problems.push_back({"this check is for " + wanted + ", but its job runs on " + node.name,
                                   "start it again with molrun run"});
    }
    return workload;
  }};
}

}  // namespace molrun::workloads
