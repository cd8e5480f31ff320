format: 1
name: aac-mi325x
summary: AMD Accelerator Cloud's cluster of MI325X, with 256 GB each
partitions: ["256C8G1H_MI325X_*"]
gpu: MI325X
rocm: 7.2.0
runtime: pyxis
scheduler: slurm
slurm:
  partition: 256C8G1H_MI325X_Ubuntu22
cluster:
  gpus_per_node: 8
  cpus_per_node: 256
  features: [spx, dpx, qpx, cpx, nps1, nps2, nps4]
  module_setup: /shared/apps/aac.modules.bash
  modules: [rocm/7.2.0]
  conda_module: anaconda3/25.5.1
  interconnect: {mpi: pmix}
# Both clusters mount these, and the home folders, so an image or a run serves both.
shared: [/shared]
store: /shared/data/molrun
binds: [/shared/data, "/shared/apps:ro", "/shared/apps2:ro"]
environments:
  pytorch: {modules: [anaconda3/25.5.1]}
  tensorflow: {modules: [anaconda3/25.5.1]}
