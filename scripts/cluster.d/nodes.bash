# What makes each node of the strict cluster a machine of its own.

place_aside() { echo "$CLUSTER/shown/$(md5sum <<<"$1" | cut -c1-8)"; }

# set_aside local|shared FOLDER: a folder of this machine that every node will see at its usual path.
set_aside() {
  [[ -d $2 ]] || return 0
  local folder
  folder=$(realpath "$2")
  mount -o X-mount.mkdir --bind "$folder" "$(place_aside "$folder")"
  [[ $1 == local ]] || serve_like_nfs "$(place_aside "$folder")"
  echo "$folder" >>"$CLUSTER/shown.txt"
}

# The checkout counts as shared storage, because jobs run the molrun in it.
set_aside_shown() {
  local folders folder enroot
  IFS=: read -ra folders <<<"${CLUSTER_SHOW-}"
  for folder in "${self%/*/*}" "${folders[@]}"; do set_aside shared "$folder"; done
  set_aside local "$tools"
  [[ -z ${CLUSTER_PYXIS-} ]] || set_aside local "${CLUSTER_PYXIS%/*}"
  ! enroot=$(command -v enroot) || set_aside local "${enroot%/*}/.."
}

# A folder above one of them that is closed to the user, such as /root, gives way to an empty folder.
show_folders() {
  local folder above part parts
  while read -r folder; do
    above=
    IFS=/ read -ra parts <<<"${folder%/*}"
    for part in "${parts[@]:1}"; do
      above+=/$part
      [[ ! -d $above || -n $(find "$above" -maxdepth 0 -perm -o+x) ]] || mount -t tmpfs -o mode=755,size=1M closed "$above"
    done
    mount -o X-mount.mkdir --bind "$(place_aside "$folder")" "$folder"
  done < <(sort --unique "$CLUSTER/shown.txt")
}

# For after /tmp and /var/tmp. There is no /run/user, as nothing here goes through logind.
make_own_folders() {
  mount -t tmpfs -o mode=755,size=64M run /run
  mount -t tmpfs -o mode=755,size=1M homes /home
  mount -o X-mount.mkdir --bind "$CLUSTER/home" "$home"
  show_folders
  mount --make-rshared /
}

# An overlay's whiteout takes the program out of its folder, which can stay on the PATH that jobs inherit.
hide_program() {
  local program whiteouts=$CLUSTER/private/without-$1
  program=$(command -v "$1") || return 0
  mkdir "$whiteouts"
  mknod "$whiteouts/$1" c 0 0
  mount -t overlay -o "lowerdir=$whiteouts:${program%/*}" "without-$1" "${program%/*}"
}

become_login_node() {
  local folder
  for folder in /tmp /var/tmp /dev/shm; do mount -t tmpfs -o "size=${CLUSTER_TMP_SIZE:-32M}" small $folder; done
  for folder in dev sys; do mount -t tmpfs -o mode=755,size=1M no-gpu "$MOLRUN_SYSROOT/$folder"; done
  make_own_folders
  hide_program enroot
}

# Runs as the first process of the node's namespaces.
become_compute_node() {
  local node=$1 folder
  hostname "$node"
  for folder in /tmp /var/tmp; do
    install -d -m 1777 "$CLUSTER/private/$node$folder"
    mount --bind "$CLUSTER/private/$node$folder" $folder
  done
  mount -t tmpfs shm /dev/shm
  # The kernel lets a container mount /proc only while some /proc has nothing mounted over its files.
  mount -o X-mount.mkdir -t proc proc "$CLUSTER/private/$node/proc"
  cat /proc/sys/kernel/random/uuid >"$CLUSTER/private/$node/boot_id"
  mount --bind "$CLUSTER/private/$node/boot_id" /proc/sys/kernel/random/boot_id
  make_own_folders
  exec catatonit -- "${slurmd[@]}" -N "$node"
}

start_compute_node() {
  setpriv --pdeathsig KILL nsenter --net="$node_network" unshare --mount --uts --ipc --pid --mount-proc --kill-child \
    "$self" --node "$1" &>"$CLUSTER/$1-start.log" &
}
