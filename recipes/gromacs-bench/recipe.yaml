format: 1
name: gromacs-bench
summary: Measure how many ns/day GROMACS simulates on this machine
examples:
  - molrun run gromacs-bench
  - molrun run gromacs-bench topol.tpr --seconds 120 --repeats 3
  - molrun run gromacs-bench benchMEM --gpus 2 --tune
  - molrun run gromacs-bench benchPEP-h --site aac-mi355x --sweep gpus=1,2,4,8
  - molrun run gromacs-bench adh --gpus 1 -- -nstlist 100 -bonded cpu
image: gromacs
files: [water.mdp]
env:
  OMPI_MCA_ess_singleton_isolated: 1  # lets a build for Open MPI start without mpirun or srun

params:
  tpr: {type: file, positional: true, optional: true,
        help: "The system to benchmark: a .tpr file, or a dataset such as benchMEM; by default, a box of water"}
  seconds: {type: float, optional: true, min: 1, max: 86400,
            help: "Wall-clock seconds per repeat, of which the second half is timed; by default 60 on GPUs, and on CPUs 30, or 8 for the box of water"}
  steps: {type: int, optional: true, min: 1, max: 2000000000,
          help: "The number of MD steps per repeat, including the warm-up; use it instead of --seconds"}
  warmup: {type: int, optional: true, min: 0, max: 2000000000,
           help: "How many of the --steps are warm-up, and not timed; by default, a quarter"}
  repeats: {type: int, default: 1, min: 1, max: 100,
            help: How many times to run the benchmark; the median speed is reported}
  copies: {type: int, default: 1, min: 1, max: 1024,
           help: "Run this many simulations at the same time, and report the sum of their speeds"}
  preset: {optional: true, choices: [amd],
           help: Use the mdrun settings of AMD's published results for the adh benchmark}
  tune: {type: bool,
         help: "First search for the fastest mdrun settings (ranks, threads, GPU tasks); later simulations of this system use them"}
  budget: {type: float, default: 5, min: 0.1, max: 1440, help: "The time that --tune may spend searching, in minutes"}
  ranks: {type: int, optional: true, min: 1, max: 4096,
          help: "MPI or thread-MPI ranks per node; by default, chosen to suit the hardware"}
  threads: {type: int, optional: true, min: 1, max: 4096,
            help: "OpenMP threads per rank; by default, chosen to suit the hardware"}
  gmx: {type: string, default: gmx, help: The name or absolute path of the GROMACS program}

# The workload adds the timed steps after these. It reads their metrics, and water.tpr if there is no input.
uses: gromacs-bench

steps:
  - name: version
    summary: Ask GROMACS how it was built
    gpus: 0
    run: ["{{gmx}}", -quiet, --version]
    metrics:
      gromacs_version: {pattern: '^GROMACS version:\s+(.+)', type: string}
      mpi_library: {pattern: '^MPI library:\s+(\S+)', type: string}
      gpu_support: {pattern: '^GPU support:\s+(\w+)', type: string}

  - name: solvate
    summary: Fill a cube of 4 nm with water
    gpus: 0
    unless: tpr
    run: ["{{gmx}}", -quiet, solvate, -cs, spc216.gro, -box, 4, -o, water/box.gro]
    outputs: [water/box.gro]

  - name: topology
    summary: Describe the molecules as SPC/E water
    gpus: 0
    unless: tpr
    run: ["{{gmx}}", -quiet, pdb2gmx, -f, water/box.gro, -ff, oplsaa, -water, spce,
          -o, water/conf.gro, -p, water/topol.top, -i, water/posre.itp]
    outputs: [water/conf.gro, water/topol.top]

  - name: grompp
    summary: Make the .tpr file
    gpus: 0
    unless: tpr
    run: ["{{gmx}}", -quiet, grompp, -f, "{{recipe.dir}}/water.mdp", -c, water/conf.gro, -p, water/topol.top,
          -po, water/mdout.mdp, -o, water.tpr]
    outputs: [water.tpr]
