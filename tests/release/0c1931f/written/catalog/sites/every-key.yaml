format: 1
name: every-key
summary: Uses every key of a site's profile
hosts: ["login[0-9].cluster.example"]
gpu: MI100
rocm: "6.3.1"
leases: /cluster/leases
runtime: [apptainer, host]
scheduler: slurm
slurm:
  account: lab-gpu
  partition: gpu
  constraint: spx
  qos: normal
  reservation: course
  time: 2h
  memory: 64G
  exclusive: true
  sbatch_args: [--mail-type=END]
cluster:
  gpus_per_node: 8
  cpus_per_node: 128
  cpus_per_gpu: 16
  needs_gpu: true
  account_pattern: "*-gpu"
  features: [spx, cpx]
  max_array: 500
  max_running: 20
  modules: [rocm/6.3.1]
  purge_modules: true
  interconnect: {mpi: pmix, devices: [mlx5_0], env: {NCCL_DEBUG: WARN}}
shared: [/cluster]
storage: [/cluster/work/$USER]
store: /cluster/store
trusted: [librarian]
datasets: {tables: /cluster/tables}
image_scripts: {alphafold: /cluster/scripts/alphafold*}
binds: ["/cluster/reference:/reference:ro"]
env: {LAB: structural-biology}
images: {pytorch: registry.example/lab/pytorch:2.4}
environments:
  pytorch: {modules: [openmpi], source: /cluster/setup.sh, conda: torch, venv: /cluster/venv, rocm: "6.3.1"}
  tensorflow:
    uv: {python: "3.12", index: https://index.example/simple, packages: [tensorflow-rocm]}
