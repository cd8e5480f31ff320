// Whether jobs can be submitted from here. The checks are those that `plan` and `run` make.
#include <fmt/core.h>

#include "doctor/doctor.hpp"
#include "host/slurm.hpp"
#include "plan/cluster_fit.hpp"
#include "plan/cluster_survey.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::doctor {
namespace {

// Unlike a submission, it does not wait for a controller that is away. Returns whether Slurm has answered.
bool ask_cluster(plan::Request& request, const Environment& environment, CheckResults& findings) {
  if (!host::has_slurm(environment)) return false;
  try {
    if (host::ask_sinfo(environment, 15).empty()) {
      fail(Fault::machine, "sinfo shows no node",
           "check that the controller is up, and that this is the site's login node");
    }
    plan::learn_cluster(request, environment);
    plan::require_possible(request);
    return true;
  } catch (const Error& error) {
    findings.push_back({"Slurm", Health::failed, error.problem()});
    return false;
  }
}

std::string describe_nodes(const plan::Request& request) {
  const std::string partition = variable(request.slurm.values, "partition");
  return fmt::format("{} has nodes with {} and {}; to check their GPUs, run molrun doctor in an allocation",
                     partition.empty() ? "the default partition" : "partition " + partition,
                     count_of(request.site.cluster.cpus_per_node, "CPU"),
                     count_of(plan::gpus_on_node(request), "GPU"));
}

}  // namespace

void check_cluster(const DoctorContext& context, CheckResults& findings) {
  const Environment& environment = context.world.environment;
  if (!plan::is_remote(context.request, environment)) return;
  plan::Request request = context.request;
  const bool has_answered = ask_cluster(request, environment, findings);
  for (const Problem& problem : plan::submission_problems(request, environment)) {
    findings.push_back({"Slurm", Health::failed, problem});
  }
  if (!has_answered) return;

  const plan::ClusterFindings& found = request.site.findings;
  for (const Problem& doubt : found.warnings) findings.push_back({"Slurm", Health::warning, doubt});
  for (const std::string& note : found.notes) findings.push_back({"Slurm", Health::ok, {note}});
  if (found.problems.empty()) findings.push_back({"Slurm", Health::ok, {describe_nodes(request)}});
  for (const fs::path& path : {own_path(), plan::data_folder(request, environment)}) {
    const auto problem = plan::why_unseen(path, "move it to shared storage", request, context.root);
    findings.push_back({"Slurm", problem ? Health::failed : Health::ok,
                        problem.value_or(Problem{"the nodes see " + path.string()})});
  }
}

}  // namespace molrun::doctor
