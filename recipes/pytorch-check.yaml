format: 1
name: pytorch-check
summary: Check that PyTorch computes, trains and communicates on the GPUs
examples:
  - molrun run pytorch-check
  - molrun run pytorch-check --gpus 8 --nodes 2 --site aac-mi355x
  - molrun run pytorch-check --gpus 0
image: pytorch
gpus: 1
files: [python/checking.py, python/launch.py, python/pytorch_check.py, python/torch_devices.py]
headline: "{{steps.check.tflops}} TFLOP/s on {{steps.check.device}}"

params:
  size: {type: int, optional: true, min: 128, max: 65536,
         help: "The number of rows in the matrices to multiply; by default, 8192 on a GPU and 1024 on the CPU"}

# One step, so that one lease covers it and all its parts test the same GPUs.
steps:
  - name: check
    summary: Multiply and train on each device, then sum over all of them
    run: [python3, -B, "{{recipe.dir}}/python/launch.py", "--gpus={{run.gpus}}", "--cpus={{run.cpus}}",
          "--nodes={{run.nodes}}", --cpu-processes=2, --,
          "{{recipe.dir}}/python/pytorch_check.py", "{{run.gpus}}", "{{size}}"]
    nodes: all
    tables: {Devices: devices.tsv}
    metrics:
      pytorch_version: {pattern: '^version: (.+)', type: string}
      device: {pattern: '^device: (.+)', type: string}
      gpus: '^gpus: (\d+)'
      tflops: '^tflops: (\S+)'
      matmul_error: '^error: (\S+)'
      first_loss: '^first loss: (\S+)'
      last_loss: '^last loss: (\S+)'
      all_reduce_processes: '^all-reduce: (\d+)'
      all_reduce_ms: '^all-reduce: .* (\S+) ms'
      all_reduce_gb_s: '^all-reduce: .* (\S+) GB/s'
      nodes: '^nodes: (\d+)'
      transport: {pattern: '^transport: (.+)', type: string}
