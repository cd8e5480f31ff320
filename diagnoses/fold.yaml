format: 1
signatures:
  skipped-for-memory:
    pattern: 'ran out of memory, skipping batch|OOM for query_id'
    cause: a target did not fit in the GPU's memory, and the engine went on without it
    fix: use a GPU with more memory, or fewer samples, or split the target into domains
    example: '| WARNING: ran out of memory, skipping batch'

  unknown-component:
    pattern: 'CCD component \S+ not found|No atom information found for residue'
    cause: the engine's copy of the PDB's chemical components lacks the code of a ligand or a modified residue
    fix: check the code; give a ligand that is newer than the engine as SMILES
    example: 'ValueError: CCD component ZZZZQ not found!'

  bad-smiles:
    pattern: 'SMILES Parse Error|AddHs\(NoneType\)|Unable to make RDKit Mol from SMILES'
    cause: RDKit cannot read a ligand's SMILES, or finds an atom with too many bonds
    fix: copy the SMILES again, in single quotes; write charges out, as in C[N+](C)(C)C
    example: '[01:24:24] SMILES Parse Error: syntax error while parsing: C1CC('

  weights-of-another-release:
    pattern: 'Checkpoint state_dict keys do not match|Loaded checkpoint model version'
    cause: these weights are for another release of OpenFold3
    fix: release 0.5 needs the dataset openfold3-weights, and 0.4 needs openfold3-weights-preview2
    example: 'ValueError: Checkpoint state_dict keys do not match model state_dict keys. Missing keys: {'

  cut-weights:
    pattern: 'PytorchStreamReader failed reading zip archive'
    cause: a file of PyTorch's weights is incomplete, as after a download that was cut short
    fix: download it again; for one of molrun's datasets, first remove that with molrun remove dataset NAME
    example: 'RuntimeError: PytorchStreamReader failed reading zip archive: failed finding central directory'

  pytorch-on-cpu:
    pattern: 'PyTorch does not see the GPU'
    cause: PyTorch found no GPU, or is a build for CPUs or for another maker's GPUs
    fix: molrun doctor checks that GPUs reach a container; with --venv, install PyTorch for ROCm there
    example: 'error: PyTorch does not see the GPU that this step was given'
