// Whether jobs can be submitted from here.
#include "doctor/doctor.hpp"
#include "host/slurm.hpp"
#include "plan/cluster_fit.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun::doctor {

void check_cluster(const DoctorContext& context, Findings& findings) {
  const Environment& environment = context.world.environment;
  if (!plan::is_remote(context.request, environment)) return;
  for (const Problem& problem : plan::submission_problems(context.request, environment)) {
    findings.push_back({"Slurm", Health::failed, problem});
  }
  if (!host::has_slurm(environment)) return;

  const std::string partition = variable(context.request.slurm.values, "partition");
  const std::vector<host::NodeGroup> nodes = host::in_partition(host::ask_sinfo(environment), partition);
  const std::string where = partition.empty() ? "the default partition" : "partition " + partition;
  if (nodes.empty()) {
    findings.push_back({"Slurm",
                        Health::failed,
                        {"sinfo shows no node in " + where,
                         "check that the controller is up, and that this is the site's login node"}});
    return;
  }
  findings.push_back(
      {"Slurm", Health::ok, {where + " has nodes; to check their GPUs, run molrun doctor in an allocation"}});
  plan::Request request = context.request;
  plan::learn_cluster(request, environment);
  for (const fs::path& path : {own_path(), plan::data_folder(request, environment)}) {
    const auto problem = plan::why_unseen(path, "move it to shared storage", request, context.root);
    findings.push_back({"Slurm", problem ? Health::failed : Health::ok,
                        problem.value_or(Problem{"the nodes see " + path.string()})});
  }
}

}  // namespace molrun::doctor
