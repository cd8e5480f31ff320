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
  program: {type: file, positional: true, with_folder: true,
            help: Your Python script; it can read and import the other files in its folder}
  workdir: {type: directory, optional: true, writable: true,
            help: "The script's working folder, which it may write to; by default, the run folder"}
  processes: {type: int, optional: true, min: 1, max: 4096,
              help: "How many processes of the script to start on each node; by default, one per GPU"}
  network: {type: bool, help: Let the script use the network}

steps:
  - name: script
    run: [python3, -B, "{{recipe.dir}}/python/launch.py", "--gpus={{run.gpus}}", "--cpus={{run.cpus}}",
          "--nodes={{run.nodes}}", "--processes={{processes}}", "--workdir={{workdir}}", --,
          "{{program}}", "{{run.args}}"]
    nodes: all
    network: "{{network}}"
