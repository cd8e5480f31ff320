format: 1
name: alphafold3
summary: Predict structures of proteins, nucleic acids and ligands with AlphaFold 3
examples:
  - molrun run alphafold3 dimer.fasta --databases /data/af3 --weights ~/af3
  - molrun run alphafold3 job.json --site aac-mi355x --weights ~/af3 -- --num_diffusion_samples=10
image: alphafold3
gpus: 1

params:
  each: {type: bool, help: Predict each FASTA record by itself; otherwise those of a file are one complex}
  complex: {type: bool, help: Fold a file's records together even if they look like variants of one protein}
  protein: {type: bool, help: Take FASTA sequences for proteins even if they look like DNA}
  dna: {type: bool, help: Take FASTA sequences that look like DNA or RNA for that}
  target: {optional: true, help: What to call the prediction; its file's or job's name unless given}
  databases: {optional: true, help: The folder that fetch_databases.sh has filled}
  weights: {optional: true, help: The folder with the model's parameters}
  msa_cache: {optional: true, help: A folder in which to share alignments with others}
  seed: {type: int, default: 1, min: 0, max: 2000000000, help: "The random seed, unless the JSON has some"}
  program: {default: /app/alphafold3/run_alphafold.py, help: The path of run_alphafold.py in the image}
  python: {default: python3, help: The image's Python}

uses: alphafold3
outputs:
  model: prediction/prediction_model.cif
  models: prediction
