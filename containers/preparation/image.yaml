format: 1
name: preparation
summary: PDBFixer, PROPKA, RDKit and AmberTools from conda-forge, which prepare a structure for GROMACS
base: debian
conda: [ambertools=26, biotite=1.6, parmed=4, pdbfixer=1.12, propka=3.5, rdkit=2026.03]
targets: [cpu]
