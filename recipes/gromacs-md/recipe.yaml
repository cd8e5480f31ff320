format: 1
name: gromacs-md
summary: Simulate a protein in water with GROMACS, from its structure to the plots
examples:
  - molrun run gromacs-md 1aki.pdb --length 10 --gpus 1
  - molrun run gromacs-md last --temperature 310 --force-field charmm27
  - molrun run gromacs-md topol.tpr --site slurm --gpus 1 --time 24h
image: gromacs
files: [minimise.mdp, dynamics.mdp, amber.mdp, charmm.mdp]
env:
  OMPI_MCA_ess_singleton_isolated: 1  # lets a build for Open MPI start without mpirun or srun

params:
  structure: {type: file, optional: true, help: "A PDB or mmCIF file, or a run of alphafold"}
  tpr: {type: file, optional: true, help: "Or a ready run input, which is run as it is"}
  length: {type: float, optional: true, min: 0.00002, max: 1000000, help: "Of the production in ns; 1, or that of the run input"}
  temperature: {type: float, default: 300, min: 250, max: 600, help: In K}
  force_field: {default: amber99sb-ildn, help: One that this GROMACS has}
  water: {default: tip3p, choices: [tip3p, spc, spce, tip4p, tip4pew, opc, opc3], help: "The model of water; amber19sb is made for opc"}
  salt: {type: float, default: 0.15, min: 0, max: 5, help: "NaCl in mol/l, besides what neutralises the protein"}
  margin: {type: float, default: 1.0, min: 0.8, max: 20, help: From the protein to the box in nm}
  equilibration: {type: float, default: 100, min: 0.02, max: 1000000, help: Of each of NVT and NPT in ps}
  seed: {type: int, default: 1, min: 1, max: 1000000000, help: "For ions, velocities and thermostat"}
  leave_out: {optional: true, help: "Ligands to do without, such as SO4,GOL; or all"}
  mdp: {type: file, optional: true, help: Your own settings for the production}
  allow_warnings: {type: int, default: 0, min: 0, max: 10, help: "So many of grompp's, once you have read them"}
  tune: {type: bool, help: Search for the fastest layout before the production}
  budget: {type: float, default: 5, min: 0.1, max: 1440, help: Minutes for that search}
  ranks: {type: int, optional: true, min: 1, max: 4096, help: Ranks on each node; fitted unless given}
  threads: {type: int, optional: true, min: 1, max: 4096, help: OpenMP threads of each rank; fitted unless given}
  gmx: {type: string, default: gmx, help: The name or absolute path of the GROMACS program}

outputs:
  structure: em/em.gro
  topology: system/topol.top
  tpr: md/md.tpr
  trajectory: md/md.xtc
# The workload adds the preparation, the simulations and the analyses.
uses: gromacs-md

steps:
  - name: version
    summary: Ask GROMACS how it was built
    gpus: 0
    run: ["{{gmx}}", -quiet, --version]
    metrics:
      gromacs_version: {pattern: '^GROMACS version:\s+(.+)', type: string}
      mpi_library: {pattern: '^MPI library:\s+(\S+)', type: string}
      gpu_support: {pattern: '^GPU support:\s+(\w+)', type: string}
