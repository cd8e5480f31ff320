format: 1
name: gromacs-prepare
summary: Turn a structure, with its ligands, into a checked and minimised system for GROMACS
examples:
  - molrun run gromacs-prepare 1hpx.pdb
  - molrun run gromacs-prepare 4jsv.cif --chains A,C --ph 6.5 --leave-out MGF
  - molrun run gromacs-prepare protein.pdb --ligand docked.sdf
image: gromacs
files: [gromacs-md/minimise.mdp, gromacs-md/amber.mdp, gromacs-md/charmm.mdp, gromacs-md/add_ligands.sh,
        gromacs-md/choose_termini.sh, gromacs-md/repair.py, gromacs-md/build_atoms.py, gromacs-md/predict_pka.py,
        gromacs-md/parameterise.py, gromacs-md/ligand_chemistry.py, gromacs-md/ligand_pose.py,
        gromacs-md/amber_parameters.py]
env:
  OMPI_MCA_ess_singleton_isolated: 1  # lets a build for Open MPI start without mpirun or srun

# gromacs-md has these too.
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
  mdp: {type: file, optional: true, list: true, help: Your own mdp file for the energy minimisation}
  stages: {optional: true,
           help: "The mdp files of all stages, in order; molrun fills this in from --mdp or a system's folder"}
  allow_warnings: {type: int, default: 0, min: 0, max: 10,
                   help: How many grompp warnings to accept (its -maxwarn); read them first}
  threads: {type: int, optional: true, min: 1, max: 4096,
            help: "OpenMP threads per rank; by default, chosen to suit the hardware"}
  gmx: {type: string, default: gmx, help: The name or absolute path of the GROMACS program}

outputs:
  structure: em/em.gro
  topology: system/topol.top
  tpr: em/em.tpr
# The workload adds the steps that build and minimise the system.
uses: gromacs-prepare

steps:
  - name: version
    summary: Ask GROMACS how it was built
    run: ["{{gmx}}", -quiet, --version]
    metrics:
      gromacs_version: {pattern: '^GROMACS version:\s+(.+)', type: string}
      mpi_library: {pattern: '^MPI library:\s+(\S+)', type: string}
