format: 1
name: alphafold
summary: Predict the structures of proteins and their complexes with AlphaFold 2
examples:
  - molrun run alphafold query.fasta
  - molrun run alphafold dimer.fasta --databases data.2 --db-preset reduced_dbs
  - molrun run alphafold targets/ --gpus 4 --detach
  - molrun run alphafold baits.fasta --pairs candidates.fasta --site slurm
image: alphafold
gpus: 1

params:
  each: {type: bool, help: Predict each record by itself; otherwise those of a file are one complex}
  pairs: {optional: true, help: A FASTA file or a folder; predict each of its records with each of the given ones}
  pair_list: {optional: true, help: "A CSV file of two records' names a line, and perhaps the copies of each"}
  complex: {type: bool, help: Fold a file's records together even if they look like variants of one protein}
  protein: {type: bool, help: Take the sequences for proteins even if they look like DNA}
  target: {optional: true, help: What to call the prediction; its file's name unless given}
  databases: {optional: true, help: "A folder, or one of the site's such as data.2"}
  db_preset: {default: full_dbs, choices: [full_dbs, reduced_dbs], help: Which databases to search}
  model_preset: {default: auto, choices: [auto, monomer, monomer_ptm, monomer_casp14, multimer], help: Which models to run}
  max_template_date: {default: "2100-01-01", help: Use no template that was released later}
  seed: {type: int, default: 0, min: 0, max: 100000000, help: The random seed}
  predictions: {type: int, default: 5, min: 1, max: 1000, help: Of a multimer by each of the five models; in a batch 1 unless given}
  relax: {default: best, choices: [best, all, none], help: Which models to relax}
  msa_cache: {optional: true, help: A folder in which to share alignments with others}
  program: {optional: true, help: The path of run_alphafold.py in the image; the usual places are tried}
  python: {default: python3, help: The image's Python}

# The workload adds the searches, the prediction and the scores.
uses: alphafold
outputs:
  model: prediction/ranked_0.pdb
  models: prediction
