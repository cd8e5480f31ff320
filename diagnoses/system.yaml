format: 1
signatures:
  disk-full:
    pattern: '(?i)no space left on device'
    cause: >-
      a disk is full: that of the run, of the images, or of a container's temporary folder, which large
      alignments fill
    fix: >-
      free some space (podman system prune removes unused images); or name a larger disk with --out, TMPDIR
      (--env TMPDIR=. for a step) or ENROOT_CACHE_PATH
    example: 'OSError: [Errno 28] No space left on device'
    source: https://github.com/NVIDIA/enroot/issues/39

  quota:
    pattern: '(?i)disk quota exceeded'
    cause: your quota is used up
    fix: free some space, or name a folder on other storage with --out or MOLRUN_HOME
    example: 'write error: Disk quota exceeded'

  read-only:
    pattern: 'Read-only file system'
    cause: inputs, and the folder of a script, are read-only in a container
    fix: write to the current folder, which is the run folder; --bind DIR makes another one writable
    example: 'OSError: [Errno 30] Read-only file system: ''/data/project/model.pt'''

  relative-path:
    pattern: 'FileNotFoundError: \[Errno 2\] No such file or directory: ''[^/]'
    cause: a step starts in the run folder, so that is where a relative path starts
    fix: >-
      give the absolute path, with --bind if it is not an input; the recipes pytorch and tensorflow also take --workdir .
    example: 'FileNotFoundError: [Errno 2] No such file or directory: ''data/train.csv'''

  unbound-path:
    pattern: 'FileNotFoundError: \[Errno 2\] No such file or directory: ''/'
    cause: the file is missing, or lies in a folder that the container does not see
    fix: if it exists on the host, add --bind FOLDER:ro
    example: 'FileNotFoundError: [Errno 2] No such file or directory: ''/data/train.csv'''
    vague: true

  python-module:
    pattern: 'ModuleNotFoundError: No module named'
    cause: the Python that ran lacks a package
    fix: use an image that has it (--image), or an environment of your own (--venv DIR)
    example: 'ModuleNotFoundError: No module named ''torchvision'''

  no-network:
    pattern: 'Temporary failure in name resolution|Could not resolve host'
    cause: a name could not be looked up; a step has no network unless it asks for it
    fix: >-
      add network: true to the step, or give --network to exec or the recipes pytorch and tensorflow; a build
      uses the network of the host
    example: 'urllib.error.URLError: <urlopen error [Errno -3] Temporary failure in name resolution>'

  illegal-instruction:
    pattern: 'Illegal instruction($|  | \()|\bSIGILL\b'
    cause: the program was built for a newer processor than this one, and used an instruction that it lacks
    fix: >-
      use an image or module that is built for this processor (--image), or a newer node (--constraint); for
      GROMACS, gromacs@cpu-2026 runs on any processor without GPUs, and gromacs@opencl does so with AMD GPUs
    example: 'srun: error: node07: task 0: Illegal instruction (core dumped)'
