format: 1
signatures:
  no-init:
    pattern: 'catatonit.*(not found|no such file)|container-init binary'
    cause: Podman's init program is missing
    fix: sudo apt install catatonit
    example: 'Error: container-init binary not found on the host: stat /usr/libexec/podman/catatonit: no such file'

  hybrid-cgroups:
    pattern: 'cgroups in hybrid mode'
    cause: crun cannot use this machine's cgroups
    fix: sudo apt install runc
    example: 'Error: OCI runtime error: crun: cgroups in hybrid mode not supported, drop all controllers from cgroupv2'

  no-newuidmap:
    pattern: '"new[ug]idmap"'
    cause: rootless Podman needs the programs newuidmap and newgidmap
    fix: sudo apt install uidmap
    example: 'Error: exec: "newuidmap": executable file not found in $PATH'

  no-subordinate-ids:
    pattern: 'insufficient UIDs or GIDs|(?i:no subuid ranges|/etc/subuid)'
    cause: this user has no subordinate ids
    fix: >-
      an administrator adds a free range with: usermod --add-subuids FIRST-LAST --add-subgids FIRST-LAST USER;
      then run: podman system migrate
    example: 'Error: potentially insufficient UIDs or GIDs available in user namespace'

  no-user-namespaces:
    pattern: 'cannot clone: |user namespaces are not enabled'
    cause: user namespaces are turned off
    fix: >-
      an administrator turns them on with: sysctl user.max_user_namespaces=15000
    example: 'cannot clone: Operation not permitted'

  store-on-nfs:
    pattern: 'lsetxattr /: operation not supported'
    cause: Podman's store is on NFS
    fix: set graphroot in ~/.config/containers/storage.conf to a folder on a local disk
    example: 'Error: writing blob: adding layer with blob "sha256:1f": lsetxattr /: operation not supported'
    source: https://github.com/containers/podman/issues/19132

  relabelled-mount:
    pattern: 'lsetxattr'
    cause: >-
      a folder on shared storage was to be relabelled for SELinux, as :z and :Z ask, or holds Podman's store
    fix: >-
      never relabel shared data: take :z out of containers.conf and your scripts; keep the store on a local disk
    example: 'Error: lsetxattr /data/alphafold: operation not supported'
    source: https://github.com/containers/podman/issues/12492

  no-runtime-folder:
    pattern: 'mkdir /run/user/\d+'
    cause: Podman wants the runtime folder of a login session, and a batch job has none
    fix: >-
      unset XDG_RUNTIME_DIR, and set runroot in ~/.config/containers/storage.conf to a folder on a local disk
    example: 'Error: cannot mkdir /run/user/1000/libpod: permission denied'
    source: https://github.com/containers/podman/issues/10039

  keep-groups:
    pattern: 'keep-groups|keep_original_groups'
    cause: only crun can keep your groups in a rootless container, and the GPUs need them
    fix: install crun, or use another runtime
    example: 'Error: the --group-add keep-groups option is not supported by runc'
    source: https://github.com/containers/ramalama/issues/1983

  group-not-in-image:
    pattern: '(?i)unable to find group (render|video)'
    cause: the image has no group of that name
    fix: give the number of the device's group instead; stat -c %g /dev/kfd shows it
    example: 'Error: Unable to find group render: no matching entries in group file'

  docker-denied:
    pattern: 'permission denied while trying to connect to the (D|d)ocker'
    cause: this user may not use Docker
    fix: >-
      an administrator runs: usermod -aG docker USER; then log in again
    example: 'permission denied while trying to connect to the Docker daemon socket at unix:///var/run/docker.sock'

  docker-down:
    pattern: 'Cannot connect to the Docker daemon|failed to connect to the docker API'
    cause: Docker's daemon is not running, or DOCKER_HOST names the wrong socket
    fix: >-
      an administrator runs: systemctl start docker; or choose another runtime: --runtime podman or host
    example: 'Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?'

  no-cdi:
    pattern: 'unresolvable CDI devices|could not select device driver "(cdi|nvidia)"'
    cause: the runtime has no current description of NVIDIA's GPUs (CDI)
    fix: >-
      an administrator runs: nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml; before version 28.2, Docker
      also needs the feature cdi turned on
    example: 'Error: setting up CDI devices: unresolvable CDI devices nvidia.com/gpu=0'

  nvidia-hook:
    pattern: '(?i)command not found: nvidia-container-cli'
    cause: the image sets NVIDIA_VISIBLE_DEVICES, so Enroot calls NVIDIA's tools, which this machine lacks
    fix: set NVIDIA_VISIBLE_DEVICES=void
    example: '[ERROR] Command not found: nvidia-container-cli, see https://github.com/NVIDIA/libnvidia-container'

  sqsh-as-name:
    pattern: '(?i)(failed to import docker image|Invalid image reference).*\.sqsh'
    cause: Pyxis reads a bare file name as the name of an image in a registry
    fix: give the path with its folder, as ./image.sqsh
    example: 'pyxis: failed to import docker image: gromacs.sqsh'
    source: https://github.com/NVIDIA/pyxis/issues/127

  host-libraries:
    pattern: 'GLIBC_[0-9.]+. not found \(required by /\.singularity\.d/libs/'
    cause: Apptainer's --rocm has put the host's libraries into the image, which they do not fit
    fix: leave --rocm out, and bind /dev/kfd and /dev/dri
    example: 'libc.so.6: version `GLIBC_2.34'' not found (required by /.singularity.d/libs/libdrm.so.2)'
    source: https://github.com/apptainer/apptainer/issues/1621

  no-mpi-plugin:
    pattern: 'Invalid MPI type|cannot find mpi plugin'
    cause: this Slurm cannot start ranks in the way that the site's profile names
    fix: in a copy of the profile, set 'mpi' under 'interconnect' to one that srun --mpi=list shows
    example: 'srun: error: Invalid MPI type ''pmix'', --mpi=list for acceptable types'

  pull-limit:
    pattern: 'toomanyrequests|429 Too Many Requests|returned error code: 429|reached your (unauthenticated )?pull rate limit'
    cause: the server has had too many requests from this address, which all of a cluster's users may share
    fix: >-
      try again in some hours; or, for an image, log in to its registry (podman login or docker login; for Enroot,
      ~/.config/enroot/.credentials), or name a copy that the site has with --image
    example: 'Error: reading manifest 7.2 in docker.io/rocm/pytorch: toomanyrequests: You have reached your pull rate limit.'

  # Depending on its release, Slurm starts Pyxis's lines with "slurmstepd: ", with the time, or with nothing.
  pyxis-mount:
    pattern: 'pyxis: --container-mounts: source path does not exist|enroot-mount: failed to mount.*No such file'
    cause: a folder that the container is to see is not on the compute node
    fix: keep inputs and the folders of --bind on storage that the nodes mount
    example: 'error: pyxis: --container-mounts: source path does not exist: /scratch/data'

  enroot-namespace:
    pattern: 'enroot-(nsenter|unshare): failed to create user namespace'
    cause: this node does not let Enroot make a user namespace
    fix: >-
      an administrator allows it: with sysctl user.max_user_namespaces, and from Ubuntu 24.04 on with an AppArmor
      profile for enroot-nsenter
    example: '[2026-10-10T08:30:15.097] error: pyxis:     enroot-nsenter: failed to create user namespace: Permission denied'

  enroot-capabilities:
    pattern: 'enroot-(aufs2ovlfs|mksquashovlfs): failed to set capabilities'
    cause: Enroot is installed without the capabilities that let users import images
    fix: an administrator installs the package enroot+caps; or name a .sqsh file from another machine with --image
    example: 'enroot-aufs2ovlfs: failed to set capabilities: Operation not permitted'

  pyxis-unpack:
    pattern: 'pyxis: failed to create container filesystem'
    cause: Pyxis could not unpack the image on the node
    fix: check that the node sees the image's file, and has room for three times its size
    vague: true
    example: '[2026-10-10T08:30:15.097] error: pyxis: failed to create container filesystem for image: /shared/a.sqsh'

  pyxis-start:
    pattern: 'pyxis: (container start failed|container exited too soon|failed to start container)'
    cause: Enroot failed while Pyxis was starting the container
    fix: show the lines with "pyxis:" to the cluster's administrator, or try --runtime enroot
    vague: true
    example: 'slurmstepd-node7: error: pyxis: container start failed with error code: 1'

  old-podman-path:
    pattern: 'Error: "(src|dst): invalid mount option'
    cause: Podman 3 cannot bind a path that has a colon together with a comma or a quote
    fix: rename the folder, or choose another --runtime
    example: 'Error: "src: invalid mount option'

  no-pyxis:
    pattern: 'unrecognized option .--container-|SPANK plugin "pyxis" option .* not found'
    cause: Pyxis is not installed on this node
    fix: choose another --runtime, or ask an administrator to install it on all nodes
    example: 'srun: unrecognized option ''--container-image=/shared/a.sqsh'''
