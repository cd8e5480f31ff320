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
  mdp: {type: file, optional: true, list: true, help: Your own settings for the minimisation}
  stages: {optional: true, help: "The list of mdp files that --mdp or a system's folder gives"}
  allow_warnings: {type: int, default: 0, min: 0, max: 10, help: "So many of grompp's, once you have read them"}
  threads: {type: int, optional: true, min: 1, max: 4096, help: OpenMP threads of each rank; fitted unless given}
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
