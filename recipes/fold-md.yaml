format: 1
name: fold-md
summary: Predict a structure from its sequences and a ligand, and simulate it
examples:
  - molrun run fold-md kinase.fasta --ligand ATP --length 10
  - molrun run fold-md receptor.fasta --ligand 'CC(=O)Oc1ccccc1C(=O)O' --replicas 3 --site slurm
gpus: 1

params:
  sequences: {type: file, positional: true, help: "A FASTA file, or any other that fold takes, with one target"}
  ligand: {optional: true, list: true, help: "A code such as ATP, or a SMILES"}
  engine: {default: auto, choices: [auto, alphafold, alphafold3, colabfold, boltz, openfold3], help: The program that predicts}
  complex: {type: bool, help: Fold the file's records together even if they look like variants of one protein}
  protein: {type: bool, help: Take sequences for proteins even if they look like DNA or a ligand}
  dna: {type: bool, help: Take sequences that look like DNA or RNA for that}
  copies: {optional: true, list: true, help: "Of each chain, such as 2; or of one, such as B:2"}
  range: {optional: true, list: true, help: "The residues to fold, such as 10-200 or B:10-200"}
  mutate: {optional: true, list: true, help: "Substitutions, such as W3A or B:W3A"}
  msa: {type: file, optional: true, help: Your own alignment in place of a search}
  databases: {type: directory, optional: true, help: "The folder of the databases; the site's unless given"}
  weights: {type: directory, optional: true, help: The folder with the engine's weights}
  trim: {type: float, optional: true, min: 1, max: 100, help: Cut off the model's ends below this pLDDT}
  ph: {type: float, optional: true, min: 0, max: 14, help: Protonate by predicted pKa; otherwise as at pH 7}
  force_field: {default: amber99sb-ildn, help: One that this GROMACS has}
  length: {type: float, default: 1, min: 0.00002, max: 1000000, help: Of the production in ns}
  temperature: {type: float, default: 300, min: 250, max: 600, help: In K}
  equilibration: {type: float, default: 100, min: 0.02, max: 1000000, help: Of each of NVT and NPT in ps}
  replicas: {type: int, optional: true, min: 1, max: 1000, help: "Independent simulations, which share the GPUs"}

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
