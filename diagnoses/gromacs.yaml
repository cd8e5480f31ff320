# GROMACS breaks its messages at 78 columns, so a pattern has to match within a line of that length.
format: 1
signatures:
  preparation-programs:
    pattern: "No module named '(biotite|openmm|parmed|pdbfixer|propka|rdkit)'"
    cause: repairs and ligands need the programs of the image preparation, and this run has no container
    fix: "run gromacs-prepare with a container's --runtime, and give that run to gromacs-md; or name a conda environment under 'environments: {preparation: ...}'"
    example: "ModuleNotFoundError: No module named 'openmm'"

  pme-ranks:
    pattern: 'PME tasks were required to run on GPUs'
    cause: with several ranks, PME on a GPU needs exactly one rank of its own
    fix: add -npme 1
    example: 'PME tasks were required to run on GPUs with multiple ranks but the -npme'

  nonbonded-first:
    pattern: 'Nonbonded interactions must also run on GPUs|Bonded interactions on the GPU were required, but this'
    cause: PME and bonded interactions can go to the GPU only with the non-bonded ones
    fix: add -nb gpu
    example: 'Nonbonded interactions must also run on GPUs.'

  energy-groups:
    pattern: 'Nonbonded interactions on the GPU were required, but not supported'
    cause: the .tpr file has settings that a GPU cannot compute, most often several energy groups
    fix: remove energygrps from the .mdp file, and get those energies afterwards with mdrun -rerun
    example: 'Nonbonded interactions on the GPU were required, but not supported for these'

  gpu-update:
    pattern: 'Update task on the GPU was required'
    cause: >-
      -update gpu needs the integrator md, no Nose-Hoover, no virtual sites or frozen atoms, and few coupled
      constraints
    fix: use -update cpu
    example: 'Update task on the GPU was required,'

  no-gpu:
    pattern: 'Nonbonded interactions on the GPU were requested with -nb gpu, but|^Cannot run .* on a GPU because no GPU'
    cause: this GROMACS has no GPU, or was built without support for one
    fix: ask for one with --gpus 1, and leave out --image so that molrun picks a build for it; or use -nb cpu
    example: 'Cannot run PME on a GPU because no GPU is detected.'

  prime-ranks:
    pattern: 'The number of ranks (you selected|selected for particle-particle work) \('
    cause: the number of ranks has a large prime factor
    fix: choose a number of ranks whose only prime factors are 2, 3, 5 and 7
    example: 'The number of ranks selected for particle-particle work (11) contains a large'

  no-decomposition:
    pattern: 'There is no domain decomposition for \d+ ranks'
    cause: the box is too small for so many ranks
    fix: use fewer ranks with more threads each
    example: 'There is no domain decomposition for 64 ranks that is compatible with the'

  reset-while-tuning:
    pattern: 'PME tuning was still active when attempting to reset'
    cause: the counters were reset while PME was being tuned
    fix: add -notunepme, or make the warm-up longer (-resetstep; in a benchmark, --seconds or --warmup)
    example: 'PME tuning was still active when attempting to reset mdrun counters at step'

  library-mpi:
    pattern: 'Setting the (total number of threads|number of thread-MPI ranks) is only supported'
    cause: >-
      -nt and -ntmpi are for builds with thread-MPI, and this one uses an MPI library
    fix: leave them out, and let srun or mpirun start the ranks
    example: 'Setting the number of thread-MPI ranks is only supported with thread-MPI and'

  threads-without-ranks:
    pattern: 'When using GPUs, setting the number of OpenMP threads without'
    cause: with GPUs, mdrun does not choose the ranks for a given number of threads
    fix: give -ntmpi as well as -ntomp
    example: 'When using GPUs, setting the number of OpenMP threads without specifying the'

  newer-run-input:
    pattern: 'reading tpx file \('
    cause: a newer GROMACS made the .tpr file
    fix: use that release with --image, or make the .tpr file again with this one
    example: 'reading tpx file (md.tpr) version 137 with version 127 program'

  grompp-warnings:
    pattern: 'Too many warnings \('
    cause: grompp stopped because of warnings about the system or the settings; its log marks each with WARNING
    fix: correct what they describe; if you are sure that they are harmless, allow that many (--allow-warnings, or -maxwarn)
    example: 'Too many warnings (1).'

  unknown-force-field:
    pattern: 'Could not find force field'
    cause: this GROMACS does not have that force field
    fix: choose one that every release has, such as amber99sb-ildn, charmm27 or oplsaa; or name its folder in GMXLIB
    example: "Could not find force field 'amber19sb' in current directory, install tree or"

  unknown-residue-type:
    pattern: 'not found in residue topology database|was not found in rtp entry'
    cause: the force field has no such residue, or has different names for its atoms
    fix: remove or rename what the message names, or choose another force field
    example: "Residue 'LIG' not found in residue topology database"

  other-build:
    pattern: 'gmx_(d|mpi|mpi_d)(: (command )?not found|\b.*No such file)'
    cause: this GROMACS has no build for MPI or for double precision
    fix: >-
      for a run without GPUs, add --image gromacs@cpu, which has gmx_mpi, gmx_d and gmx_mpi_d; with GPUs, use a
      module that has gmx_mpi (--module)
    example: 'run.sh: 3: gmx_d: not found'
