format: 1
name: tensorflow-check
summary: Check that TensorFlow computes and trains on the GPUs
examples:
  - molrun run tensorflow-check
  - molrun run tensorflow-check --runtime host
  - molrun run tensorflow-check --gpus 0 --venv ~/envs/tensorflow
image: tensorflow
gpus: 1
files: [python/checking.py, python/tensorflow_check.py]
headline: "{{steps.check.tflops}} TFLOP/s on {{steps.check.device}}"

params:
  size: {type: int, optional: true, min: 128, max: 65536,
         help: "The number of rows in the matrices to multiply; by default, 8192 on a GPU and 1024 on the CPU"}

steps:
  - name: check
    summary: Multiply and train on each device
    run: [python3, -B, "{{recipe.dir}}/python/tensorflow_check.py", "{{run.gpus}}", "{{size}}"]
    tables: {Devices: devices.tsv}
    metrics:
      tensorflow_version: {pattern: '^version: (.+)', type: string}
      device: {pattern: '^device: (.+)', type: string}
      gpus: '^gpus: (\d+)'
      tflops: '^tflops: (\S+)'
      matmul_error: '^error: (\S+)'
      first_loss: '^first loss: (\S+)'
      last_loss: '^last loss: (\S+)'
