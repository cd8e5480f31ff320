format: 1
name: tensorflow
summary: Run your own TensorFlow script
examples:
  - molrun run tensorflow train.py -- --epochs 10
  - molrun run tensorflow train.py --gpus 2 --workdir . --detach
  - molrun run tensorflow train.py --runtime host
image: tensorflow
gpus: 1
files: [python/checking.py, python/tensorflow_check.py, python/tensorflow_start.py]

params:
  program: {type: file, positional: true, with_folder: true,
            help: Your Python script; it can read and import the other files in its folder}
  workdir: {type: directory, optional: true, writable: true,
            help: "The script's working folder, which it may write to; by default, the run folder"}
  network: {type: bool, help: Let the script use the network}

steps:
  - name: script
    run: [python3, -B, "{{recipe.dir}}/python/tensorflow_start.py", "{{run.gpus}}", "--workdir={{workdir}}",
          "{{program}}", "{{run.args}}"]
    network: "{{network}}"
