format: 1
name: slurm
summary: Any Slurm cluster; molrun learns its nodes from sinfo
runtime: [pyxis, apptainer, enroot, podman, host]
scheduler: slurm
cluster:
  interconnect: {mpi: pmix}
