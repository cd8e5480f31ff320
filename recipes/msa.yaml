format: 1
name: msa
summary: Make multiple sequence alignments of proteins on CPUs, for any prediction engine to reuse
examples:
  - molrun run msa proteins.fasta
  - molrun run msa proteins.fasta --databases /data/colabfold --site slurm --cpus 64
image: msa

params:
  protein: {type: bool, help: "Treat the sequences as proteins, even if they look like DNA or a ligand"}
  range: {optional: true, list: true, help: "Search with only these residues, such as 10-200"}
  mutate: {optional: true, list: true, help: "Point mutations to make before the search, such as W3A"}
  samples: {optional: true, help: "A sample sheet: a CSV file with a row for each protein or complex"}
  pairing: {type: bool, default: true,
            help: Also run the search that is needed to pair the alignments of a complex's chains}
  search: {default: auto, choices: [auto, hmmer, mmseqs2], help: The program that searches the sequence databases}
  databases: {optional: true, help: "The folder of the sequence databases, or the site's name for one, such as data.2"}
  db_preset: {default: auto, choices: [auto, full_dbs, reduced_dbs],
              help: "With HMMER and HH-suite, search the full databases or the smaller and faster set"}
  msa_server: {optional: true,
               help: "The URL of an alignment server, such as ColabFold's; your sequences are sent to it"}
  msa_cache: {optional: true, help: "A shared folder in which alignments are kept, so that other users can reuse them"}

uses: msa
outputs:
  alignments: msas
