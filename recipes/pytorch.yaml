format: 1
name: pytorch
summary: Run your own PyTorch script, with a process for each GPU
examples:
  - molrun run pytorch train.py -- --epochs 10
  - molrun run pytorch train.py --gpus 4 --workdir . --detach
  - molrun run pytorch train.py --gpus 0 --processes 2
image: pytorch
gpus: 1
files: [python/checking.py, python/launch.py, python/torch_devices.py]

params:
  program: {type: file, positional: true, with_folder: true, help: The script; it can read and import what lies beside it}
  workdir: {type: directory, optional: true, writable: true, help: A folder to start and write in instead of the run folder}
  processes: {type: int, optional: true, min: 1, max: 4096, help: Copies on each node; one for each GPU unless given}
  network: {type: bool, help: Allow the network}

steps:
  - name: script
    run: [python3, -B, "{{recipe.dir}}/python/launch.py", "--gpus={{run.gpus}}", "--cpus={{run.cpus}}",
          "--nodes={{run.nodes}}", "--processes={{processes}}", "--workdir={{workdir}}", --,
          "{{program}}", "{{run.args}}"]
    nodes: all
    network: "{{network}}"
