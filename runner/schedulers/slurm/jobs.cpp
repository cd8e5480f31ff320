#include "schedulers/slurm/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/cores.hpp"
#include "plan/child_runs.hpp"
#include "plan/cluster_fit.hpp"
#include "plan/node_axis.hpp"
#include "plan/script.hpp"
#include "plan/sweep.hpp"
#include "run_report/run_report.hpp"
#include "runtimes/modules.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::schedulers {
namespace {

// Slurm's own default allows the indices up to 1,000.
constexpr int usual_array = 1000;

// Slurm may send its warning a minute early, which a shorter job cannot spare.
constexpr std::int64_t fewest_minutes_for_warning = 15;

std::vector<PlannedJob> jobs_of(const plan::Task& task, const plan::Plan& plan, const plan::World& world,
                                bool describes_steps);

// The jobs of a step that is a recipe are those of its child run.
std::vector<PlannedJob> jobs_of_child(const plan::Task& task, const plan::Step& step, int part,
                                      const plan::World& world, bool describes_steps) {
  const plan::ChildPreview child = plan::preview_child(task, step, world);
  std::vector<PlannedJob> jobs = jobs_of(child.task, child.plan, world, describes_steps);
  for (PlannedJob& job : jobs) {
    job.part = part;
    job.range.first.insert(job.range.first.begin(), part);
    job.range.last.insert(job.range.last.begin(), part);
    for (std::string& name : job.steps) name.insert(0, step.name + "/");
    if (job.steps.empty()) job.steps = {step.name};
    if (describes_steps) {
      job.script.insert(
          0, plan::shell_comment("  " + step.name + ", with the recipe " + child.task.recipe.name + ":"));
    }
  }
  return jobs;
}

// Each job has to wait in the queue, so neighbours that need the same resources become one.
std::vector<PlannedJob> merge_alike(const std::vector<PlannedJob>& jobs) {
  std::vector<PlannedJob> merged;
  for (const PlannedJob& job : jobs) {
    const auto needs = [](const execution::Job& any) {
      return std::tie(any.nodes, any.gpus, any.billed_gpus);
    };
    if (merged.empty() || needs(merged.back()) != needs(job)) {
      merged.push_back(job);
      continue;
    }
    PlannedJob& last = merged.back();
    last.range.last = job.range.last;
    append(last.steps, job.steps);
    last.cpus = std::max(last.cpus, job.cpus);
    last.grace_seconds = std::max(last.grace_seconds, job.grace_seconds);
    last.continues |= job.continues;
    last.script += job.script;
  }
  return merged;
}

// A chain of jobs. For now their scripts hold only the comments on their steps.
std::vector<PlannedJob> jobs_of(const plan::Task& task, const plan::Plan& plan, const plan::World& world,
                                bool describes_steps) {
  std::vector<PlannedJob> jobs;
  std::vector<int> parts = plan::parts_of(task, plan);
  parts.resize(plan::steps_due(task, plan));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const plan::Step& step = plan.steps[i];
    if (step.call) {
      std::ranges::copy(jobs_of_child(task, step, parts[i], world, describes_steps),
                        std::back_inserter(jobs));
      continue;
    }
    if (jobs.empty() || jobs.back().part != parts[i]) {
      jobs.push_back({{.part = parts[i], .range = {{parts[i]}, {parts[i]}}, .cpus = plan.cpus}});
    }
    PlannedJob& job = jobs.back();
    job.steps.push_back(step.name);
    if (step.gpus > 0) job.gpus = plan.gpus;
    if (step.nodes > 1) job.nodes = plan.nodes;
    job.billed_gpus = plan::billed_gpus(task.request, job.gpus, job.cpus);
    job.grace_seconds = std::max(job.grace_seconds, step.grace_seconds);
    job.continues |= !step.checkpoint.file.empty() && task.request.enrolment.most_minutes == 0;
    if (describes_steps) {
      job.script += plan::shell_comment(fmt::format("  {}{}: {}", step.name,
                                                    plan::is_deferred(step) ? " (a guess)" : "",
                                                    shell_line({step.command.argv})));
    }
  }
  // The steps are not known yet, or there are none.
  if (jobs.empty()) {
    jobs.push_back({{.nodes = plan.nodes,
                     .cpus = plan.cpus,
                     .gpus = plan.gpus,
                     .billed_gpus = plan::billed_gpus(task.request, plan.gpus, plan.cpus)}});
  }
  if (!task.recipe.children.empty()) jobs = merge_alike(jobs);
  jobs.back().range.last.clear();
  for (execution::Job& job : jobs) job.is_last = &job == &jobs.back();
  return jobs;
}

std::vector<std::vector<PlannedJob>> chains_of_sweep(const plan::Task& task, const plan::World& world,
                                                     const std::set<int>& done) {
  const int size =
      task.request.site.cluster.max_array > 0 ? task.request.site.cluster.max_array : usual_array;
  // By the array's offset and the resources, and by the constraint and the node.
  std::map<std::pair<std::vector<int>, Environment>, std::vector<PlannedJob>> chains;
  plan::plan_points(task, world, [&](int point, const plan::PlannedRun& run) {
    if (done.contains(point)) return;
    std::vector<int> key{point / size * size};
    for (const execution::Job& job : jobs_of(run.task, run.plan, world, false)) {
      key.insert(key.end(), {job.nodes, job.gpus, job.cpus});
      key.insert(key.end(), job.range.last.begin(), job.range.last.end());
    }
    auto& chain = chains[{key, run.task.request.slurm.values}];
    if (chain.empty()) chain = jobs_of(run.task, run.plan, world, true);
    for (execution::Job& job : chain) {
      job.offset = key.front();
      job.points.push_back(point);
    }
  });
  std::vector<std::vector<PlannedJob>> list;
  list.reserve(chains.size());
  for (const auto& [key, chain] : chains) list.push_back(chain);
  return list;
}

Strings batch_options(const plan::Request& request, const execution::Job& job) {
  Strings options{"--job-name=" + job.name};
  append(options, resource_options(request, job));
  if (!job.points.empty()) options.push_back(array_option(request.site.cluster, job, job.points));
  // One that continues watches the time itself.
  if (!job.continues && catalog::minutes_of(request.slurm) >= fewest_minutes_for_warning) {
    options.push_back(fmt::format("--signal=B:USR1@{:.0f}", std::min(job.grace_seconds, 300.0) + 15));
  }
  append(options, job.continues ? Strings{"--requeue"} : Strings{"--no-requeue"});
  if (job.continues || !job.points.empty()) options.emplace_back("--open-mode=append");
  options.emplace_back("--kill-on-invalid-dep=yes");
  return options;
}

std::string render(const plan::Task& task, const PlannedJob& job, std::size_t number) {
  const plan::Request& request = task.request;
  std::string text = script_head(batch_options(request_of(task, job), job), request);
  const std::string where =
      !runtimes::uses_images(*task.execution.runtime) ? "on the host"
      : task.execution.image.empty()
          ? "with " + request.runtime
          : "in " + catalog::full_name(task.execution.image.front().image) + ", with " + request.runtime;
  text += "\n" +
          plan::shell_comment(
              "molrun fits the work to the nodes, GPUs and CPUs that the lines above give it.\n" +
              (job.points.empty() ? "It runs these steps "
                                  : fmt::format("For point {} it runs these steps ", job.points.front())) +
              where + ":") +
          job.script + "\n" + runtimes::load_job_modules(request.site.cluster);
  Command molrun{{own_path(), "job", std::to_string(number), task.facts.folder, "--"},
                 {{"MOLRUN_SITE", request.site.file}, {"MOLRUN_RUNTIME", request.runtime}}};
  append(molrun.argv, request.command_line.args);
  return text + "cd " + shell_quote(request.command_line.directory.string()) + " 2>/dev/null\nexec " +
         shell_line(molrun) + "\n";
}

}  // namespace

plan::Request request_of(const plan::Task& task, const execution::Job& job) {
  plan::Request request = task.request;
  if (find_named(task.asked.sweep, "constraint") != nullptr ||
      plan::find_node_axis(task.asked, task.recipe) != nullptr) {
    request.slurm = plan::at_point(task.asked, task.recipe, job.points.front()).slurm;
  }
  return request;
}

std::vector<PlannedJob> plan_jobs(const plan::Task& task, const plan::World& world,
                                  const RemainingWork& remainder) {
  std::vector<PlannedJob> jobs;
  const auto is_done = [&](const execution::Job& job) {
    return !job.steps.empty() && std::ranges::all_of(job.steps, [&](const std::string& step) {
      return remainder.done_steps.contains(step);
    });
  };
  const auto chains =
      task.asked.sweep.empty()
          ? std::vector<std::vector<PlannedJob>>{jobs_of(task, plan::make_plan(task), world, true)}
          : chains_of_sweep(task, world, remainder.done_points);
  for (const auto& chain : chains) {
    std::optional<int> previous;
    for (PlannedJob job : chain) {
      if (!previous && is_done(job)) continue;
      job.after = std::exchange(previous, static_cast<int>(jobs.size()));
      const std::string number = fmt::format("{}.{}", remainder.session, jobs.size() + 1);
      job.name = join(
          {task.recipe.name, sha256(task.facts.folder.string() + remainder.salt).substr(0, 8), number}, "-");
      job.log = "logs/_job-" + number + (job.points.empty() ? "" : "_%a") + ".log";
      job.script = render(task, job, jobs.size() + 1);
      jobs.push_back(job);
    }
  }
  return jobs;
}

Strings resource_options(const plan::Request& request, const execution::Job& job) {
  Strings options;
  for (const catalog::JobOption& option : catalog::job_options()) {
    if (request.slurm.values.contains(option.name)) {
      options.push_back("--" + option.sbatch_name + "=" + request.slurm.values.at(option.name));
    }
  }
  append(options, {fmt::format("--nodes={}", job.nodes), "--ntasks-per-node=1",
                   fmt::format("--cpus-per-task={}", job.cpus)});
  if (const int megabytes = request.site.cluster.megabytes_per_cpu;
      megabytes > 0 && !catalog::sets_memory(request.slurm)) {
    options.push_back(fmt::format("--mem-per-cpu={}M", megabytes));
  }
  if (job.billed_gpus > 0) options.push_back(fmt::format("--gres=gpu:{}", job.billed_gpus));
  if (request.slurm.exclusive) options.emplace_back("--exclusive");
  return options;
}

std::string array_option(const catalog::Cluster& cluster, const execution::Job& job,
                         std::vector<int> points) {
  for (int& index : points) index -= job.offset;
  return "--array=" + host::format_ranges(points) +
         (cluster.max_running > 0 ? "%" + std::to_string(cluster.max_running) : "");
}

std::string script_head(Strings options, const plan::Request& request) {
  for (const std::string& option : request.slurm.sbatch_args) {
    const std::size_t value = option.find('=') + 1;
    options.push_back(option.find_first_of(" \t'") == std::string::npos
                          ? option
                          : option.substr(0, value) + '"' + option.substr(value) + '"');
  }
  return "#!/bin/bash\n#SBATCH " + join(options, "\n#SBATCH ") + "\n";
}

std::string dependency_option(const execution::Job& job, const std::string& id) {
  return (job.points.empty() ? "--dependency=afterok:" : "--dependency=aftercorr:") + id;
}

std::string script_for_all(const std::vector<PlannedJob>& jobs) {
  const PlannedJob& first = jobs.front();
  if (jobs.size() == 1) return first.script;
  std::string others = "job1=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}\n";
  for (std::size_t i = 1; i < jobs.size(); ++i) {
    const auto& after = jobs[i].after;
    others += fmt::format(
        "job{0}=$(sbatch --parsable --job-name={3} {1}<<'END_OF_JOB_{0}'\n{2}END_OF_JOB_{0}\n) || exit\n",
        i + 1, after ? dependency_option(jobs[i], fmt::format("${{job{}%;*}} ", *after + 1)) : "",
        jobs[i].script, jobs[i].name);
  }
  if (!first.points.empty()) {
    others = "if [ \"$SLURM_ARRAY_TASK_ID\" = \"$SLURM_ARRAY_TASK_MIN\" ]; then\n" + others + "fi\n";
  }
  std::string script = first.script;
  return script.insert(
      script.find("\n\n") + 2,
      plan::shell_comment("This job first submits those that need other resources.") + others + "\n");
}

double gpu_hours(const plan::Request& request, const std::vector<PlannedJob>& jobs) {
  double gpus = 0;
  for (const execution::Job& job : jobs) {
    const int on_node = request.slurm.exclusive
                            ? std::max(job.billed_gpus, request.site.cluster.gpus_per_node)
                            : job.billed_gpus;
    gpus += on_node * job.nodes * std::max(1.0, static_cast<double>(job.points.size()));
  }
  return gpus * static_cast<double>(catalog::minutes_of(request.slurm).value_or(60)) / 60;
}

report::Section jobs_section(const plan::Request& request, const std::vector<PlannedJob>& image_jobs,
                             const std::vector<PlannedJob>& jobs) {
  report::Section section{.title = "Jobs", .table = {.header = {"job", "after", "resources", "steps"}}};
  Strings first;
  for (const execution::Job& job : image_jobs) {
    first.push_back(image_jobs.size() == 1 ? "image" : fmt::format("image {}", first.size() + 1));
    section.table.rows.push_back(
        {first.back(), "", run_report::describe_resources(job), join(job.steps, ", ")});
  }
  for (int number = 0; const execution::Job& job : jobs) {
    section.table.rows.push_back({std::to_string(++number),
                                  job.after ? std::to_string(*job.after + 1) : join(first, ", "),
                                  run_report::describe_resources(job), join(job.steps, ", ")});
  }
  if (const double hours = gpu_hours(request, jobs); request.site.cluster.needs_gpu) {
    section.note = fmt::format(
        fmt::runtime(catalog::minutes_of(request.slurm)
                         ? "{} has no jobs without a GPU. These are billed at most {:.4g} GPU-hours."
                         : "{} has no jobs without a GPU. Each hour of these is billed {:.4g} GPU-hours; "
                           "--time sets a limit."),
        request.site.name, hours);
  } else if (hours > 0 && catalog::minutes_of(request.slurm)) {
    section.note = fmt::format("These take at most {:.4g} GPU-hours.", hours);
  }
  if (!image_jobs.empty() && image_jobs.front().billed_gpus > 0) {
    section.note += " Getting an image adds one GPU for as long as it takes, once.";
  }
  return section;
}

}  // namespace molrun::schedulers
