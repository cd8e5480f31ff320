format: 1
name: gpu-bandwidth
summary: Measure the bandwidth, in GB/s, between the host and each GPU, and between GPUs
examples:
  - molrun run gpu-bandwidth
  - molrun run gpu-bandwidth --gpus 4 --mebibytes 1024
image: pytorch
gpus: 1
files: [python/checking.py, python/gpu_bandwidth.py, python/torch_devices.py]
headline: "{{steps.copy.host_to_device_gb_s}} GB/s from the host to {{steps.copy.device}}"

params:
  mebibytes: {type: int, default: 256, min: 1, max: 65536, help: "The amount of data in each timed copy, in MiB"}

steps:
  - name: copy
    summary: Copy along each route, and check what arrives
    run: [python3, -B, "{{recipe.dir}}/python/gpu_bandwidth.py", "{{run.gpus}}", "{{mebibytes}}"]
    tables: {Copies: copies.tsv}
    metrics:
      device: {pattern: '^device: (.+)', type: string}
      gpus: '^gpus: (\d+)'
      host_to_device_gb_s: '^host to device: (\S+)'
      device_to_host_gb_s: '^device to host: (\S+)'
      device_to_device_gb_s: '^device to device: (\S+)'
