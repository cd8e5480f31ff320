format: 1
name: gromacs-md
summary: Simulate a structure or a ready system with GROMACS, from its file to the plots
examples:
  - molrun run gromacs-md 1aki.pdb --length 10 --gpus 1
  - molrun run gromacs-md last --temperature 310 --force-field charmm27
  - molrun run gromacs-md 1hpx.pdb --length 100 --replicas 4 --gpus 4
  - molrun run gromacs-md charmm-gui-1234/ --length 50 --gpus 1
  - molrun run gromacs-md topol.tpr --site slurm --gpus 1 --time 24h
image: gromacs
files: [minimise.mdp, dynamics.mdp, amber.mdp, charmm.mdp, add_ligands.sh, choose_termini.sh, repair.py, build_atoms.py,
        predict_pka.py, parameterise.py, ligand_chemistry.py, ligand_pose.py, amber_parameters.py]
env:
  OMPI_MCA_ess_singleton_isolated: 1  # lets a build for Open MPI start without mpirun or srun

params:
  structure: {type: file, optional: true, help: "A PDB, mmCIF or gro file, or a run of alphafold"}
  chains: {optional: true, list: true, help: "The chains to take, such as A,B; all unless given"}
  assembly: {optional: true, help: "The biological assembly to build, such as 1, in place of the file's chains"}
  gaps: {optional: true, choices: [fill, cap], help: "For all gaps; otherwise short ones are filled and long ones capped"}
  trim: {type: float, optional: true, min: 1, max: 100, help: Cut off a predicted model's ends below this pLDDT}
  ph: {type: float, optional: true, min: 0, max: 14, help: Protonate by predicted pKa; otherwise as at pH 7}
  ligand: {optional: true, list: true, help: "A code, SMILES, or an sdf, mol, mol2 or itp file; NAME: in front says for which"}
  keep: {optional: true, list: true, help: "Additives to simulate after all, such as PO4; HOH for crystal water"}
  leave_out: {optional: true, list: true, help: "Ligands to do without, such as NAG,ZN or A:401; or all"}
  force_field: {default: amber99sb-ildn, help: "One that this GROMACS has, or the path of a folder"}
  water: {default: tip3p, choices: [tip3p, tips3p, spc, spce, tip4p, tip4pew, opc, opc3], help: "The model of water; it follows the force field unless given"}
  salt: {type: float, default: 0.15, min: 0, max: 5, help: "NaCl in mol/l, besides what neutralises the protein"}
  margin: {type: float, default: 1.0, min: 0.8, max: 20, help: From the protein to the box in nm}
  seed: {type: int, default: 1, min: 1, max: 1000000000, help: "For ions, velocities and thermostat"}
  top: {type: file, optional: true, help: "The topology of a system that is ready, and is taken as it is"}
  index: {type: file, optional: true, help: That system's index groups}
  mdp: {type: file, optional: true, list: true, help: "Your own settings for the production; or several files, for all stages in order"}
  stages: {optional: true, help: "The list of mdp files that --mdp or a system's folder gives"}
  tpr: {type: file, optional: true, help: "In place of a structure, a .tpr file to run as it is"}
  length: {type: float, optional: true, min: 0.00002, max: 1000000, help: "Of the production in ns; 1, or that of the .tpr or mdp file"}
  temperature: {type: float, default: 300, min: 250, max: 600, help: In K}
  equilibration: {type: float, default: 100, min: 0.02, max: 1000000, help: Of each of NVT and NPT in ps}
  replicas: {type: int, optional: true, min: 1, max: 1000, help: "Independent runs, from --seed on, which share the GPUs"}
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
  solute_trajectory: solute/solute.xtc
  solute_structure: solute/solute.pdb
# The workload adds the steps of gromacs-prepare, the simulations and the analyses.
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
