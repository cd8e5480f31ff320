format: 1
name: node-check
summary: Check a node's GPUs and the links between them, using PyTorch, GROMACS and molrun on problems with known answers
examples:
  - molrun run node-check
  - molrun run node-check --expect-gpus 8
  - molrun run node-check --site aac-mi355x --sweep node=all
  - molrun run node-check --gpus 0
image: pytorch
gpus: all
files: [python/checking.py, python/gpu_bandwidth.py, python/launch.py, python/node_check.py, python/pytorch_check.py,
        python/torch_devices.py, node-check/cell.gro, node-check/salt.mdp, node-check/salt.top]
env:
  OMPI_MCA_ess_singleton_isolated: 1  # lets a build for Open MPI start without mpirun or srun

params:
  expect_gpus: {type: int, optional: true, min: 1, max: 4096, help: Fail unless the node has this many GPUs}
  tolerance: {type: float, default: 20, min: 1, max: 100,
              help: "How much slower than the others a GPU or node may be, in percent; memory copies are allowed twice this"}
  timeout: {type: int, default: 300, min: 1, max: 86400, help: Seconds after which a check counts as hung}
  pytorch: {type: bool, default: true,
            help: "Check PyTorch, memory copies to and between the GPUs, and the all-reduce across them"}
  gromacs: {type: bool, default: true, help: Check that GROMACS gives the known energy of a salt crystal}
  fold: {optional: true, choices: [auto, alphafold3, colabfold, boltz, openfold3], help: Also predict a known structure with this engine}
  weights: {type: directory, optional: true, help: The folder with the weights of the engine named by --fold}
  gmx: {type: string, default: gmx, help: The name or absolute path of the GROMACS program}

# These steps build the crystal that GROMACS is checked with. The workload adds the checks after them.
uses: node-check

steps:
  - name: gromacs-version
    summary: Ask GROMACS how it was built
    when: gromacs
    image: gromacs
    run: ["{{gmx}}", -quiet, --version]
    metrics:
      gromacs_version: {pattern: '^GROMACS version:\s+(.+)', type: string}
      mpi_library: {pattern: '^MPI library:\s+(\S+)', type: string}

  - name: crystal
    summary: Stack 512 unit cells of rock salt
    when: gromacs
    image: gromacs
    needs: []
    run: ["{{gmx}}", -quiet, genconf, -f, "{{recipe.dir}}/node-check/cell.gro", -nbox, 8, 8, 8, -o, salt/crystal.gro]
    outputs: [salt/crystal.gro]

  - name: grompp
    summary: Make the .tpr file
    when: gromacs
    image: gromacs
    run: ["{{gmx}}", -quiet, grompp, -f, "{{recipe.dir}}/node-check/salt.mdp", -p, "{{recipe.dir}}/node-check/salt.top",
          -c, salt/crystal.gro, -po, salt/mdout.mdp, -o, salt/crystal.tpr]
    outputs: [salt/crystal.tpr]

  # The workload moves this one to the end.
  - name: fold
    summary: Predict a small protein whose structure is known
    when: fold
    needs: []
    recipe: fold
    inputs: [node-check/top7.fasta]
    with: {engine: "{{fold}}", msa: none, templates: none, weights: "{{weights}}", reference: top7}
