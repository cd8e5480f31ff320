format: 1
name: zenith
summary: Cambridge's Zenith, with MI355X of 288 GiB each
hosts: ["login-dawn*", "gpu-u-[0-9]*"]
partitions: [mi355x]
gpu: MI355X
runtime: [pyxis, apptainer, enroot, host]  # its guide names none
scheduler: slurm
slurm:
  partition: mi355x
cluster:
  gpus_per_node: 8
  cpus_per_node: 128
  cpus_per_gpu: 16
  needs_gpu: true
  account_pattern: "*-ZENITH-GPU"
  purge_modules: true  # the login nodes have another architecture
  modules: [rhel9/default-amdgpu-zenith]
  conda_module: miniforge3
  interconnect: {mpi: pmix}
shared: [/home, /rds]
storage: [/rds/user/$USER/hpc-work, /rds/user/$USER/*]  # the home folder has 50 GB
env: {UV_HTTP_TIMEOUT: "600"}  # ROCm's wheels take longer than uv's 30 seconds
# It has no Podman to build the search's own image with, and AlphaFold's has HMMER and HH-suite too.
images: {msa: alphafold@rocm6.2}
environments:
  pytorch:
    modules: [openmpi]  # which brings ROCm's libraries
    uv:
      python: "3.14"
      index: https://repo.amd.com/rocm/whl-multi-arch/
      packages:
        - torch[device-gfx950]==2.12.0+rocm7.14.0
        - torchvision[device-gfx950]==0.27.0+rocm7.14.0
        - torchaudio==2.11.0+rocm7.14.0
