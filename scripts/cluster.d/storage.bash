# The strict cluster's user, and the folders that its nodes share.

# In an /etc of the cluster's own, so that the machine's accounts stay as they are.
make_user() {
  local changes=$CLUSTER/private/etc
  mkdir "$changes"
  mount -t tmpfs changes "$changes"
  mkdir "$changes"/{upper,work}
  mount -t overlay -o "lowerdir=/etc,upperdir=$changes/upper,workdir=$changes/work" etc /etc
  id "$user" &>/dev/null || useradd --no-log-init "$user"
  sed -i -E "s|^($user(:[^:]*){4}):.*|\1:$home:/bin/bash|" /etc/passwd
  as_user=(setpriv --reuid "$user" --regid "$(id --group "$user")" --init-groups)
}

# Makes a folder behave as NFS does for a container store. The server has only the user's own rights, so no file can
# belong to a subordinate id, and there are no extended attributes. The mount table gives its type as fuse.nfs.
serve_like_nfs() {
  "${as_user[@]}" --inh-caps +sys_admin --ambient-caps +sys_admin \
    bindfs --multithreaded --xattr-none -o subtype=nfs,fsname=server,big_writes "$1" "$1"
}

make_storage() {
  local folder
  # As udev leaves it on a real node. The machine's own device file keeps its mode.
  mknod -m 666 "$CLUSTER/fuse" c 10 229
  mount --bind "$CLUSTER/fuse" /dev/fuse
  if [[ -n ${CLUSTER_STORAGE-} ]]; then
    for folder in shared rds; do
      mkdir -p "$CLUSTER_STORAGE/$folder"
      mount --bind "$CLUSTER_STORAGE/$folder" /$folder
    done
  fi
  mkdir -p /shared/{apps,apps2} "/shared/amdgpu/home/$user"
  install -d -m 1777 /shared/data
  install -d -o "$user" "/rds/user/$user"{,/hpc-work}
  serve_like_nfs /shared
  serve_like_nfs /rds

  mkdir "$CLUSTER/home"
  mount -t tmpfs -o "size=${CLUSTER_HOME_SIZE:-100M},mode=750,uid=$(id --user "$user"),gid=$(id --group "$user")" \
    quota "$CLUSTER/home"
  serve_like_nfs "$CLUSTER/home"
}
