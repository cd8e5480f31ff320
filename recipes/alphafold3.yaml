format: 1
name: alphafold3
summary: Predict structures of proteins, nucleic acids and ligands with AlphaFold 3
examples:
  - molrun run alphafold3 dimer.fasta --databases /data/af3 --weights ~/af3
  - molrun run alphafold3 job.json --site aac-mi355x --weights ~/af3 -- --num_diffusion_samples=10
image: alphafold3
gpus: 1

params:
  each: {type: bool, help: "Predict each FASTA record separately; by default, the records of a file form one complex"}
  complex: {type: bool, help: "Predict a file's records as one complex, even if they look like variants of one protein"}
  protein: {type: bool, help: "Treat FASTA sequences as proteins, even if they look like DNA"}
  dna: {type: bool, help: Treat FASTA sequences that look like DNA or RNA as nucleic acids}
  target: {optional: true, help: "A name for the prediction; by default, the name of the input file or of its job"}
  databases: {optional: true, help: "The folder of the databases, as downloaded by AlphaFold 3's fetch_databases.sh"}
  weights: {optional: true, help: The folder with AlphaFold 3's weights (its model parameters)}
  msa_cache: {optional: true, help: "A shared folder in which alignments are kept, so that other users can reuse them"}
  seed: {type: int, default: 1, min: 0, max: 2000000000,
         help: The random seed; used only if the JSON input has no seeds of its own}
  program: {default: /app/alphafold3/run_alphafold.py, help: The path of run_alphafold.py in the image}
  python: {default: python3, help: The name or path of the Python interpreter in the image}

uses: alphafold3
outputs:
  model: prediction/prediction_model.cif
  models: prediction
