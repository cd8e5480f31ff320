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
  each: {type: bool, help: "Predict each FASTA record separately; by default, the records of a file form one complex"}
  pairs: {optional: true,
          help: A FASTA file or folder of candidates; each is predicted in complex with each input sequence}
  pair_list: {optional: true,
              help: "A CSV file of the pairs to predict: two record names a line, optionally with copy numbers"}
  complex: {type: bool, help: "Predict a file's records as one complex, even if they look like variants of one protein"}
  protein: {type: bool, help: "Treat the sequences as proteins, even if they look like DNA"}
  target: {optional: true, help: "A name for the prediction; by default, the name of the input file"}
  databases: {optional: true, help: "The folder of the sequence databases, or the site's name for one, such as data.2"}
  db_preset: {default: full_dbs, choices: [full_dbs, reduced_dbs],
              help: "Search the full sequence databases, or the smaller and faster set"}
  model_preset: {default: auto, choices: [auto, monomer, monomer_ptm, monomer_casp14, multimer],
                 help: Which of AlphaFold 2's sets of models to run; auto chooses by the number of chains}
  max_template_date: {default: "2100-01-01", help: "Use only templates released up to this date, written as YYYY-MM-DD"}
  seed: {type: int, default: 0, min: 0, max: 100000000, help: The random seed}
  predictions: {type: int, default: 5, min: 1, max: 1000,
                help: "Predictions of a complex by each of the five models; with several targets, the default is 1"}
  relax: {default: best, choices: [best, all, none], help: Which predicted structures to relax by energy minimisation}
  msa_cache: {optional: true, help: "A shared folder in which alignments are kept, so that other users can reuse them"}
  program: {optional: true,
            help: "The path of run_alphafold.py in the image; by default, molrun looks in the usual places"}
  python: {default: python3, help: The name or path of the Python interpreter in the image}

# The workload adds the searches, the prediction and the scores.
uses: alphafold
outputs:
  model: prediction/ranked_0.pdb
  models: prediction
