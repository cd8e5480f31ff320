format: 1
name: fold
summary: Predict the structures of proteins, nucleic acids, ligands and their complexes, with the engine that fits
examples:
  - molrun run fold query.fasta
  - molrun run fold kinase.fasta --range 1-290 --mutate T160E --ligand ATP --ligand MG
  - molrun run fold dimer.fasta --sweep engine=colabfold,boltz --reference 1hpx.pdb
  - molrun run fold baits.fasta --pairs candidates.fasta --gpus 4 --detach
  - molrun run fold --samples constructs.csv --site slurm
gpus: 1

params:
  engine: {default: auto, choices: [auto, alphafold, alphafold3, colabfold, boltz, openfold3], help: The program that predicts}
  each: {type: bool, help: Predict each record by itself; otherwise those of a file are one complex}
  complex: {type: bool, help: Fold a file's records together even if they look like variants of one protein}
  protein: {type: bool, help: Take sequences for proteins even if they look like DNA or a ligand}
  dna: {type: bool, help: Take sequences that look like DNA or RNA for that}
  copies: {optional: true, list: true, help: "Of each chain, such as 2; or of one, such as B:2"}
  range: {optional: true, list: true, help: "The residues to fold, such as 10-200 or B:10-200"}
  mutate: {optional: true, list: true, help: "Substitutions, such as W3A or B:W3A"}
  ligand: {optional: true, list: true, help: "A code such as ATP, a SMILES, or an sdf, mol, mol2 or smi file"}
  samples: {optional: true, help: A CSV file with a row for each target}
  pairs: {optional: true, help: A FASTA file or a folder; predict each of its records with each of the given ones}
  pair_list: {optional: true, help: "A CSV file of two records' names a line, and perhaps the copies of each"}
  target: {optional: true, help: What to call the prediction; its file's name unless given}
  msa: {optional: true, list: true, help: "Your own alignment in place of a search, or a folder of them; or none"}
  templates: {optional: true, list: true, help: "Your own PDB or mmCIF files; or none"}
  reference: {type: file, optional: true, help: A known structure to compare the models with}
  search: {default: auto, choices: [auto, hmmer, mmseqs2], help: How to search the databases}
  databases: {optional: true, help: "A folder, or one of the site's such as data.2"}
  db_preset: {default: auto, choices: [auto, full_dbs, reduced_dbs], help: Which of HMMER's and HH-suite's databases to search}
  msa_server: {optional: true, help: "The address of a server such as ColabFold's, to which the sequences are then sent"}
  msa_cache: {optional: true, help: A folder in which to share alignments with others}
  max_template_date: {default: "2100-01-01", help: "For AlphaFold 2 and 3: use no template that was released later"}
  weights: {optional: true, help: The folder with the engine's weights}
  seed: {type: int, default: 0, min: 0, max: 100000000, help: The random seed}
  predictions: {type: int, optional: true, min: 1, max: 1000, help: "Of a complex by each of AlphaFold 2's five models (1), or by another engine (5)"}
  relax: {default: none, choices: [best, all, none], help: Which of AlphaFold 2's models to relax}
  batch_size: {type: int, default: 32, min: 1, max: 10000, help: The most targets for which the model is loaded once}
  program: {optional: true, help: The engine's program in the image; the usual places are tried}
  python: {default: python3, help: The image's Python}

# The workload chooses the engine and its image, and adds the search, the prediction and the scores.
uses: fold
outputs:
  model: best.cif  # or whichever file the engine's best model is
  models: prediction
