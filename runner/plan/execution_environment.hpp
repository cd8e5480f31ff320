// What a request means on this machine: the runtime, the software and the GPUs, which have to fit each other.
#pragma once

#include <memory>

#include "host/leases/lease.hpp"
#include "host/slurm.hpp"
#include "plan/request.hpp"
#include "plan/world.hpp"
#include "runtimes/runtime.hpp"
#include "store/image_chain.hpp"
#include "store/store_paths.hpp"

namespace molrun::plan {

// The container runtime, image, GPUs and CPUs chosen for a run's steps, and any problems that keep this
// machine from providing them.
struct ExecutionEnvironment {
  Environment environment;  // molrun's own, with the scratch folder that the site names for its nodes
  std::shared_ptr<runtimes::Runtime> runtime;
  store::ImageChain image;   // empty if the runtime uses none
  Strings other_variants;    // that fit the GPU too, the best first, for when the image cannot be pulled
  fs::path image_file;       // if the runtime starts from one
  catalog::HostSetup setup;  // for a runtime that uses none
  store::StorePaths stores;
  std::optional<host::Allocation> allocation;  // the job that molrun is running in, if any
  Environment fabric;                          // the site's variables for MPI and RCCL
  Environment gpu_variables;                   // what ROCm needs on this model of GPU
  Strings secrets;
  bool is_remote = false;
  bool is_other_machine = false;     // the plan is for one of the site's machines, which this one is not
  bool image_is_settled = true;      // false if only the compute node can tell which variant fits
  host::LeaseRequest lease_request;  // for all the GPUs and CPUs that the request names
  double share = 1;                  // of the machine's GPUs
  Strings notes;                     // the reasons for these choices
  Strings warnings;
  std::vector<Problem> problems;        // what this machine lacks
  std::optional<Problem> unpreparable;  // the problem, if any, that keeps even `prepare` from working
};

// Options for choose_execution_environment: whether the run's GPUs and its image are needed on this machine.
struct ExecutionNeeds {
  bool gpus_elsewhere = false;  // true in a Slurm job that has none of the run's GPUs
  bool has_image = true;        // false if every step names its own image
};

// molrun's variables, to which a node adds the scratch folder of its site's profile.
Environment with_scratch(Environment environment, const Request& request);

// Reads, but writes nothing.
ExecutionEnvironment choose_execution_environment(const Request& request, const World& world,
                                                  ExecutionNeeds needs = {});

// Makes it the environment's image, in place of the variant that was chosen.
void use_variant(ExecutionEnvironment& execution, catalog::Image image, const catalog::Catalog& catalog);

// Whether the run is to be submitted with a runtime that the login node lacks, and the nodes may have.
bool is_only_on_nodes(const ExecutionEnvironment& execution);

// For images and datasets.
store::StorePaths stores_of(const Request& request, const Environment& environment);

// In the store of their class, an instructor has no private folder: a copy there would not serve the
// students.
store::StorePaths stores_in(const fs::path& shared, const fs::path& own, const Request& request);

// This machine, as far as the run may use it.
host::Machine machine_for(const Request& request, const ExecutionEnvironment& execution);

// The number of CPUs that was asked for, or else the same share of the machine's CPUs as the run has of its
// GPUs.
int cpus_for(const ExecutionEnvironment& execution, const host::Machine& machine);

// Gives the launch its software, and exactly what was granted.
void complete_launch(runtimes::Launch& launch, const ExecutionEnvironment& execution,
                     const host::Grant& grant);

}  // namespace molrun::plan
