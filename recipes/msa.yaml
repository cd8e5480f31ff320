format: 1
name: msa
summary: Search for the relatives of proteins on CPUs, once for every engine
examples:
  - molrun run msa proteins.fasta
  - molrun run msa proteins.fasta --databases /data/colabfold --site slurm --cpus 64
image: msa

params:
  protein: {type: bool, help: Take sequences for proteins even if they look like DNA or a ligand}
  range: {optional: true, list: true, help: "The residues to search with, such as 10-200"}
  mutate: {optional: true, list: true, help: "Substitutions, such as W3A"}
  samples: {optional: true, help: A CSV file with a row for each target}
  pairing: {type: bool, default: true, help: Also search for what pairs the chains of a complex}
  search: {default: auto, choices: [auto, hmmer, mmseqs2], help: How to search the databases}
  databases: {optional: true, help: "A folder, or one of the site's such as data.2"}
  db_preset: {default: auto, choices: [auto, full_dbs, reduced_dbs], help: Which of HMMER's and HH-suite's databases to search}
  msa_server: {optional: true, help: "The address of a server such as ColabFold's, to which the sequences are then sent"}
  msa_cache: {optional: true, help: A folder in which to share alignments with others}

uses: msa
outputs:
  alignments: msas
