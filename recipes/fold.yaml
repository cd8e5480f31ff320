format: 1
name: fold
summary: Predict the structures of proteins, nucleic acids, ligands and their complexes, with a program that suits the input
examples:
  - molrun run fold query.fasta
  - molrun run fold kinase.fasta --range 1-290 --mutate T160E --ligand ATP --ligand MG
  - molrun run fold dimer.fasta --sweep engine=colabfold,boltz --reference 1hpx.pdb
  - molrun run fold baits.fasta --pairs candidates.fasta --gpus 4 --detach
  - molrun run fold --samples constructs.csv --site slurm
gpus: 1

params:
  engine: {default: auto, choices: [auto, alphafold, alphafold3, colabfold, boltz, openfold3],
           help: The prediction program; auto chooses one that suits the input}
  each: {type: bool, help: "Predict each FASTA record separately; by default, the records of a file form one complex"}
  complex: {type: bool, help: "Predict a file's records as one complex, even if they look like variants of one protein"}
  protein: {type: bool, help: "Treat the sequences as proteins, even if they look like DNA or a ligand"}
  dna: {type: bool, help: Treat sequences that look like DNA or RNA as nucleic acids}
  copies: {optional: true, list: true,
           help: "The number of copies of every chain, such as 2, or of one chain, such as B:2"}
  range: {optional: true, list: true, help: "Predict only these residues, such as 10-200, or B:10-200 for one chain"}
  mutate: {optional: true, list: true, help: "Point mutations to make, such as W3A, or B:W3A for one chain"}
  ligand: {optional: true, list: true,
           help: "A ligand to add: a PDB code such as ATP, a SMILES string, or an sdf, mol, mol2 or smi file"}
  samples: {optional: true, help: "A sample sheet: a CSV file with a row for each protein or complex"}
  pairs: {optional: true,
          help: A FASTA file or folder of candidates; each is predicted in complex with each input sequence}
  pair_list: {optional: true,
              help: "A CSV file of the pairs to predict: two record names a line, optionally with copy numbers"}
  target: {optional: true, help: "A name for the prediction; by default, the name of the input file"}
  msa: {optional: true, list: true,
        help: "Your own alignment, or a folder of them, used instead of a search; none uses no alignment"}
  templates: {optional: true, list: true,
              help: "Your own template structures, as PDB or mmCIF files; none uses no templates"}
  reference: {type: file, optional: true,
              help: "A known structure, as a PDB or mmCIF file, to compare the predictions with"}
  search: {default: auto, choices: [auto, hmmer, mmseqs2], help: The program that searches the sequence databases}
  databases: {optional: true, help: "The folder of the sequence databases, or the site's name for one, such as data.2"}
  db_preset: {default: auto, choices: [auto, full_dbs, reduced_dbs],
              help: "With HMMER and HH-suite, search the full databases or the smaller and faster set"}
  msa_server: {optional: true,
               help: "The URL of an alignment server, such as ColabFold's; your sequences are sent to it"}
  msa_cache: {optional: true, help: "A shared folder in which alignments are kept, so that other users can reuse them"}
  max_template_date: {default: "2100-01-01",
                      help: "For AlphaFold 2 and 3: use only templates released up to this date, written as YYYY-MM-DD"}
  weights: {optional: true, help: The folder with the engine's weights}
  seed: {type: int, default: 0, min: 0, max: 100000000, help: The random seed}
  predictions: {type: int, optional: true, min: 1, max: 1000,
                help: "How many structures to predict; by default 5, or for a complex in AlphaFold 2, 1 from each of its five models"}
  relax: {default: none, choices: [best, all, none],
          help: Which of AlphaFold 2's predicted structures to relax by energy minimisation}
  batch_size: {type: int, default: 32, min: 1, max: 10000,
               help: The most targets in one batch; the engine loads its weights once for each batch}
  program: {optional: true,
            help: "The path of the engine's program in the image; by default, molrun looks in the usual places"}
  python: {default: python3, help: The name or path of the Python interpreter in the image}

# The workload chooses the engine and its image, and adds the search, the prediction and the scores.
uses: fold
outputs:
  model: best.cif  # or whichever file the engine's best model is
  models: prediction
