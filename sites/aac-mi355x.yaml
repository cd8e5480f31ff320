format: 1
name: aac-mi355x
summary: AMD Accelerator Cloud's cluster of MI355X, with 288 GB each
partitions: ["256C8G1H_MI355X_*"]
gpu: MI355X
rocm: 7.2.0
runtime: pyxis
scheduler: slurm
slurm:
  partition: 256C8G1H_MI355X_Ubuntu22
cluster:
  gpus_per_node: 8
  cpus_per_node: 256
  features: [spx, dpx, qpx, cpx]
  module_setup: /shared/apps/aac.modules.bash
  modules: [rocm/7.2.0]
  interconnect: {mpi: pmix, devices: [/dev/infiniband]}
# Both clusters mount these, and the home folders, so an image or a run serves both.
shared: [/shared]
store: /shared/data/molrun
binds: [/shared/data, "/shared/apps:ro"]
