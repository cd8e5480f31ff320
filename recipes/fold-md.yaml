format: 1
name: fold-md
summary: Predict a structure from its sequences and a ligand, and simulate it
examples:
  - molrun run fold-md kinase.fasta --ligand ATP --length 10
  - molrun run fold-md receptor.fasta --ligand 'CC(=O)Oc1ccccc1C(=O)O' --replicas 3 --site slurm
gpus: 1

params:
  sequences: {type: file, positional: true,
              help: "One protein or complex, as a FASTA file or any other input of the recipe fold"}
  ligand: {optional: true, list: true,
           help: "A ligand to add, as a PDB chemical component code such as ATP, or as a SMILES string"}
  engine: {default: auto, choices: [auto, alphafold, alphafold3, colabfold, boltz, openfold3],
           help: The prediction program; auto chooses one that suits the input}
  complex: {type: bool,
            help: "Predict the file's records as one complex, even if they look like variants of one protein"}
  protein: {type: bool, help: "Treat the sequences as proteins, even if they look like DNA or a ligand"}
  dna: {type: bool, help: Treat sequences that look like DNA or RNA as nucleic acids}
  copies: {optional: true, list: true,
           help: "The number of copies of every chain, such as 2, or of one chain, such as B:2"}
  range: {optional: true, list: true, help: "Predict only these residues, such as 10-200, or B:10-200 for one chain"}
  mutate: {optional: true, list: true, help: "Point mutations to make, such as W3A, or B:W3A for one chain"}
  msa: {type: file, optional: true, help: "Your own multiple sequence alignment, used instead of a database search"}
  databases: {type: directory, optional: true, help: "The folder of the sequence databases; by default, the site's"}
  weights: {type: directory, optional: true, help: The folder with the engine's weights}
  trim: {type: float, optional: true, min: 1, max: 100,
         help: "Before simulating, remove residues at the ends of chains whose pLDDT is below this value"}
  ph: {type: float, optional: true, min: 0, max: 14,
       help: "Protonate for this pH, using predicted pKa values; by default, the usual states at pH 7"}
  force_field: {default: amber99sb-ildn, help: "The force field, by its name in GROMACS"}
  length: {type: float, default: 1, min: 0.00002, max: 1000000, help: "The length of the production run, in ns"}
  temperature: {type: float, default: 300, min: 250, max: 600, help: "The temperature of the simulation, in K"}
  equilibration: {type: float, default: 100, min: 0.02, max: 1000000,
                  help: "The length of each equilibration stage (NVT, then NPT), in ps"}
  replicas: {type: int, optional: true, min: 1, max: 1000,
             help: The number of independent simulations; they share the GPUs}

steps:
  - name: fold
    summary: Predict the structure
    recipe: fold
    inputs: ["{{sequences}}"]
    with:
      engine: "{{engine}}"
      ligand: "{{ligand}}"
      complex: "{{complex}}"
      protein: "{{protein}}"
      dna: "{{dna}}"
      copies: "{{copies}}"
      range: "{{range}}"
      mutate: "{{mutate}}"
      msa: "{{msa}}"
      databases: "{{databases}}"
      weights: "{{weights}}"
  - name: md
    summary: Prepare the best model, and simulate it
    recipe: gromacs-md
    inputs: ["{{steps.fold.outputs.model}}"]
    with:
      ligand: "{{ligand}}"
      trim: "{{trim}}"
      ph: "{{ph}}"
      force_field: "{{force_field}}"
      length: "{{length}}"
      temperature: "{{temperature}}"
      equilibration: "{{equilibration}}"
      replicas: "{{replicas}}"

outputs:
  model: "{{steps.fold.outputs.model}}"
  models: "{{steps.fold.outputs.models}}"
  structure: "{{steps.md.outputs.structure}}"
  topology: "{{steps.md.outputs.topology}}"
  tpr: "{{steps.md.outputs.tpr}}"
  trajectory: "{{steps.md.outputs.trajectory}}"
  solute_trajectory: "{{steps.md.outputs.solute_trajectory}}"
  solute_structure: "{{steps.md.outputs.solute_structure}}"
