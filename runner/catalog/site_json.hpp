// JSON conversion for the parts of a site that appear both in run records and in `molrun show`.
#pragma once

#include "catalog/site.hpp"
#include "support/json.hpp"

namespace molrun::catalog {

MOLRUN_JSON(Mount, source, target, read_only)
MOLRUN_JSON(PythonPackages, python, index, packages)
MOLRUN_JSON(HostSetup, modules, source, conda, venv, uv, rocm)
MOLRUN_JSON(JobOptions, values, exclusive, sbatch_args)
MOLRUN_JSON(Interconnect, devices, env, mpi)
MOLRUN_JSON(Cluster, gpus_per_node, cpus_per_node, cpus_per_gpu, needs_gpu, account_pattern, features,
            max_array, max_running, modules, purge_modules, interconnect, module_setup, conda_module,
            gpus_in_mode, megabytes_per_cpu, scratch, network)

}  // namespace molrun::catalog
