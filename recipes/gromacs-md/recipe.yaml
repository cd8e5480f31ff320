format: 1
name: gromacs-md
summary: Prepare, simulate and analyse a structure with GROMACS, or simulate a system that you have built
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
  structure: {type: file, optional: true,
              help: "The starting structure: a PDB, mmCIF or gro file, or a finished prediction run"}
  chains: {optional: true, list: true, help: "The chains to keep, such as A,B; by default, all"}
  assembly: {optional: true,
             help: "Build this biological assembly, such as 1, instead of using the chains as they are in the file"}
  gaps: {optional: true, choices: [fill, cap],
         help: "Fill in missing residues, or cap the ends at each gap; by default, short gaps are filled and long ones capped"}
  trim: {type: float, optional: true, min: 1, max: 100,
         help: Remove residues at the ends of a predicted model's chains whose pLDDT is below this value}
  ph: {type: float, optional: true, min: 0, max: 14,
       help: "Protonate for this pH, using predicted pKa values; by default, the usual states at pH 7"}
  ligand: {optional: true, list: true,
           help: "Describe or add a ligand: a PDB code, a SMILES string, or an sdf, mol, mol2 or itp file; put NAME: in front to say which residue it is"}
  keep: {optional: true, list: true,
         help: "Keep crystallisation additives that molrun would remove, such as PO4; HOH keeps crystal water"}
  leave_out: {optional: true, list: true,
              help: "Remove ligands or ions, by name (NAG,ZN) or by chain and number (A:401); or all"}
  force_field: {default: amber99sb-ildn, help: "The force field: its name in GROMACS, or the path of a .ff folder"}
  water: {default: tip3p, choices: [tip3p, tips3p, spc, spce, tip4p, tip4pew, opc, opc3],
          help: "The water model; by default, the one that goes with the force field"}
  salt: {type: float, default: 0.15, min: 0, max: 5,
         help: "The NaCl concentration in mol/l, in addition to the ions that neutralise the system"}
  margin: {type: float, default: 1.0, min: 0.8, max: 20,
           help: "The shortest distance from the solute to the edge of the box, in nm"}
  seed: {type: int, default: 1, min: 1, max: 1000000000,
         help: "The random seed for placing ions, for the starting velocities and for the thermostat"}
  top: {type: file, optional: true,
        help: The .top file of a system that you have already built; molrun uses that system unchanged}
  index: {type: file, optional: true, help: The index file (.ndx) of the system given with --top}
  mdp: {type: file, optional: true, list: true,
        help: "Your own mdp file for the production run; or several files, one for each stage, in order"}
  stages: {optional: true,
           help: "The mdp files of all stages, in order; molrun fills this in from --mdp or a system's folder"}
  tpr: {type: file, optional: true, help: "A .tpr file to run unchanged, instead of starting from a structure"}
  length: {type: float, optional: true, min: 0.00002, max: 1000000,
           help: "The length of the production run, in ns; by default 1, or what your .tpr or mdp file sets"}
  temperature: {type: float, default: 300, min: 250, max: 600, help: "The temperature of the simulation, in K"}
  equilibration: {type: float, default: 100, min: 0.02, max: 1000000,
                  help: "The length of each equilibration stage (NVT, then NPT), in ps"}
  replicas: {type: int, optional: true, min: 1, max: 1000,
             help: "The number of independent simulations; their seeds count up from --seed, and they share the GPUs"}
  allow_warnings: {type: int, default: 0, min: 0, max: 10,
                   help: How many grompp warnings to accept (its -maxwarn); read them first}
  tune: {type: bool,
         help: "Before the production run, search for the fastest mdrun settings (ranks, threads, GPU tasks)"}
  budget: {type: float, default: 5, min: 0.1, max: 1440, help: "The time that --tune may spend searching, in minutes"}
  ranks: {type: int, optional: true, min: 1, max: 4096,
          help: "MPI or thread-MPI ranks per node; by default, chosen to suit the hardware"}
  threads: {type: int, optional: true, min: 1, max: 4096,
            help: "OpenMP threads per rank; by default, chosen to suit the hardware"}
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
