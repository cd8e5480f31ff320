format: 1
signatures:
  lower-case:
    pattern: 'Invalid character in the sequence'
    cause: AlphaFold takes only capital letters in a sequence
    fix: write the sequence in capitals, and remove anything that is not an amino acid; the recipe alphafold does that
    example: 'ValueError: Invalid character in the sequence: m'
    source: https://github.com/google-deepmind/alphafold/issues/150

  stop-codon:
    pattern: 'HHSearch failed'
    cause: the template search failed; the usual causes are a * in the sequence, a damaged pdb70, or too little memory
    fix: remove a * that stands for the stop codon, as the recipe alphafold does; otherwise read HHSearch's messages in the log
    example: 'RuntimeError: HHSearch failed:'
    vague: true
    source: https://github.com/google-deepmind/alphafold/issues/592

  unknown-residue:
    pattern: 'Amber minimization can only be performed'
    cause: a structure with an unknown residue (X) cannot be relaxed
    fix: replace each X, or turn relaxation off; the recipe alphafold does that by itself
    example: 'ValueError: Amber minimization can only be performed on proteins with well-defined residues.'
    source: https://github.com/google-deepmind/alphafold/issues/791

  relaxation-failed:
    pattern: 'Minimization failed after|OpenMMException'
    cause: the models were predicted, but one could not be relaxed
    fix: >-
      score the unrelaxed models in previous/ with molrun analyze fold; or run again with --relax none, which reuses the
      alignments
    example: 'ValueError: Minimization failed after 100 attempts.'

  stale-msa:
    pattern: 'Cannot reshape a tensor with .*reshape_msa|in make_msa_features$'
    cause: the alignments do not fit the sequence, as when they are reused after it has changed
    fix: use a new output folder, or delete msas/ in the old one
    example: 'InvalidArgumentError: Cannot reshape a tensor with 1710 elements to shape [15,14,1] for ''{{node reshape_msa}}'''
    source: https://github.com/google-deepmind/alphafold/issues/818

  incomplete-database:
    pattern: 'Could find neither hhm_db nor a3m_db'
    cause: one of the six files of an HH-suite database is missing or unreadable
    fix: check that PREFIX_{a3m,hhm,cs219}.ff{data,index} exist and that you may read them
    example: 'ERROR: Could find neither hhm_db nor a3m_db!'
    source: https://github.com/google-deepmind/alphafold/issues/202

  dna-in-seqres:
    pattern: 'illegal character 0'
    cause: pdb_seqres.txt holds DNA records, which hmmsearch cannot read
    fix: >-
      have it replaced by the output of: grep --no-group-separator -A1 mol:protein pdb_seqres.txt; or choose other
      --databases
    example: 'Line 1360234: illegal character 0'
    source: https://github.com/google-deepmind/alphafold/issues/569

  missing-template:
    pattern: 'FileNotFoundError: .*mmcif.*\.cif'
    cause: a template is listed in pdb_seqres.txt or pdb70, but the mmCIF folder is older and lacks it
    fix: update pdb_mmcif and pdb_seqres together; the recipe alphafold skips such entries
    example: 'FileNotFoundError: [Errno 2] No such file or directory: ''/data/pdb_mmcif/mmcif_files/7rx1.cif'''
    source: https://github.com/google-deepmind/alphafold/issues/311

  titin:
    pattern: 'maximum number of residues 32763 exceeded'
    cause: HHblits met very long sequences, such as titin, in UniRef30
    fix: give hhblits a larger -maxres, or use --db-preset reduced_dbs, which does not use HHblits
    example: 'WARNING: maximum number of residues 32763 exceeded in sequence UniRef100_A0A091T648 Titin'
    source: https://github.com/google-deepmind/alphafold/issues/810

  too-long:
    pattern: 'RESOURCE_EXHAUSTED'
    cause: the work does not fit in one GPU's memory; for AlphaFold, the sequence is too long
    fix: use a GPU with more memory, or a smaller batch; for AlphaFold, split the sequence into domains
    example: 'jaxlib.xla_extension.XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 41 GiB'
    source: https://github.com/google-deepmind/alphafold/issues/340

  jax-on-cpu:
    pattern: 'No GPU/TPU found|JAX does not see the GPU'
    cause: JAX found no GPU, and went on with the CPU, on which a prediction takes days
    fix: ask for one with --gpus 1; molrun doctor checks that GPUs reach a container
    example: 'WARNING: No GPU/TPU found, falling back to CPU.'
    source: https://github.com/google-deepmind/alphafold/issues/873

  other-release:
    pattern: 'Unknown command line flag ''(uniclust30_database_path|uniref30_database_path|run_relax|models_to_relax)'''
    cause: the flag belongs to another release of AlphaFold
    fix: >-
      2.3.0 replaced uniclust30_database_path with uniref30_database_path, and 2.3.2 run_relax with
      models_to_relax
    example: 'FATAL Flags parsing error: Unknown command line flag ''uniclust30_database_path'''
    source: https://github.com/nf-core/proteinfold/issues/96

  older-nvidia-gpu:
    pattern: 'For devices with GPU compute capability 7\.x'
    cause: on a V100 or T4, AlphaFold 3 needs two settings
    fix: >-
      add --env XLA_FLAGS=--xla_disable_hlo_passes=custom-kernel-fusion-rewriter
      -- --flash_attention_implementation=xla
    example: 'ValueError: For devices with GPU compute capability 7.x (see'

  built-for-nvidia:
    pattern: 'could not convert string to float: ''gfx'
    cause: this build of AlphaFold 3 assumes that every GPU is an NVIDIA GPU
    fix: use a build for AMD GPUs, such as the recipe's own image
    example: 'ValueError: could not convert string to float: ''gfx942'''
