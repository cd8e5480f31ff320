format: 1
signatures:
  no-code-for-target:
    pattern: 'hipErrorNoBinaryForGpu|HIP error: (invalid device function|no kernel image)|Cannot read .*TensileLibrary.*\.dat'
    cause: the software was not built for this GPU's target
    fix: molrun gpus shows the target; choose software for it with --image or --rocm
    example: 'rocBLAS error: Cannot read /opt/rocm/lib/rocblas/library/TensileLibrary.dat: No such file or directory'

  no-device:
    pattern: 'hipErrorNoDevice|no ROCm-capable device|No (HIP|CUDA) GPUs are available'
    cause: the program sees no GPU
    fix: >-
      ask for one with --gpus 1, and let the program set no *_VISIBLE_DEVICES of its own; molrun doctor checks
      the driver
    example: 'RuntimeError: No HIP GPUs are available'
    source: https://github.com/Parsl/parsl/issues/3858

  kfd-denied:
    pattern: '/dev/kfd.*Permission denied'
    cause: the step lacks the group that owns /dev/kfd
    fix: molrun doctor names the group to join; rootless Podman also needs crun
    example: 'Unable to open /dev/kfd read-write: Permission denied'
    source: https://github.com/ROCm/ROCm-docker/issues/116

  wrong-ordinal:
    pattern: 'invalid device ordinal'
    cause: the program uses a GPU that it was not granted
    fix: a step's GPUs are numbered from 0, whichever they are; ask for more with --gpus
    example: 'RuntimeError: HIP error: invalid device ordinal'

  tensorflow-target:
    pattern: 'Ignoring visible gpu device'
    cause: this TensorFlow was not built for the GPU's target
    fix: choose another version with --image or --rocm; MI50 needs TensorFlow 2.13
    example: 'Ignoring visible gpu device (device: 0) with AMDGPU version : gfx906'

  out-of-gpu-memory:
    pattern: '(HIP|CUDA) out of memory|hipErrorOutOfMemory|OOM when allocating tensor'
    cause: the GPU's memory is full
    fix: use a smaller batch or model; molrun gpus shows whether someone else is using it
    example: 'torch.cuda.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 GiB'

  cpu-build:
    pattern: 'is a build for CPUs, and cannot use|Torch not compiled with CUDA enabled'
    cause: the software has no support for GPUs
    fix: >-
      leave out --image, --venv and --runtime host, so that molrun picks a build for the GPU; or ask for --gpus
      0
    example: 'AssertionError: Torch not compiled with CUDA enabled'

  fewer-than-granted:
    pattern: 'sees only \d+ of the \d+ granted'
    cause: the driver, the devices' permissions or the version of ROCm hides GPUs from the software
    fix: run molrun doctor
    vague: true
    example: 'check failed: PyTorch 2.4.0 sees only 0 of the 1 granted GPU(s)'

  scratch-reclaim:
    pattern: 'HSA_NO_SCRATCH_RECLAIM=1 must be set'
    cause: this release of RCCL does not start without HSA_NO_SCRATCH_RECLAIM=1
    fix: add --env HSA_NO_SCRATCH_RECLAIM=1
    example: '[FATAL ERROR]: HSA_NO_SCRATCH_RECLAIM=1 must be set'

  rdma-library:
    pattern: 'Driver \w+ does not support the kernel ABI'
    cause: the image's RDMA library does not fit the driver of the node's network cards, such as Pensando's ionic
    fix: >-
      use the host's software (--runtime host), or an image that is built for the cluster; --env NCCL_IB_DISABLE=1
      uses TCP, which is far slower
    vague: true
    example: 'libibverbs: Warning: Driver ionic does not support the kernel ABI of 1 (supports 4 to 4)'
