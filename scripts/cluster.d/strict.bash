# `scripts/cluster --strict`: a cluster that is as hard on its user as a real one.
#
# The command runs as an ordinary user, in a home with a quota. The home, /shared and /rds cannot hold a container
# store. The login node has a small /tmp, no GPU and no Enroot. Each compute node has its own name, processes and
# large /tmp. Jobs are accounted, and killed beyond their time and memory: by default 10 minutes, and 512 MB a CPU.
# The partition mi355x needs the account LAB-ZENITH-GPU. The logs are in /cluster.
#
#   MOLRUN_TEST_USER        the user; one that this machine lacks exists only in the cluster
#   CLUSTER_SITE            aac (the default) or zenith, for the place of the home and the login node's name
#   CLUSTER_MAX_JOBS        how many jobs the user may have queued or running in an account (20)
#   CLUSTER_ACCOUNTING      more commands for sacctmgr, one a line
#   CLUSTER_NODES_OFFLINE   if set, the compute nodes reach only the cluster, and not the login node's loopback
#   CLUSTER_HOME_SIZE       the quota (100M)
#   CLUSTER_TMP_SIZE        the size of the login node's /tmp (32M)
#   CLUSTER_STORAGE         a folder in which /shared and /rds outlast the cluster
#   CLUSTER_SHOW            folders, joined by colons, that are shared storage as the checkout is, wherever they lie

# shellcheck source-path=SCRIPTDIR
source "${self%/*}/cluster.d/accounting.bash"
source "${self%/*}/cluster.d/network.bash"
source "${self%/*}/cluster.d/nodes.bash"
source "${self%/*}/cluster.d/storage.bash"

user=${MOLRUN_TEST_USER:-molrun-test}
case ${CLUSTER_SITE:-aac} in
  aac) login_name=login home=/shared/amdgpu/home/$user ;;
  zenith) login_name=login-dawn-1 home=/home/$user ;;
  *) echo "cluster: CLUSTER_SITE is aac or zenith, not $CLUSTER_SITE" >&2 && exit 2 ;;
esac

strict_conf() {
  cat <<END
SlurmctldHost=$HOSTNAME(${address[login]})
AuthInfo=socket=$CLUSTER/munge.socket
MessageTimeout=30
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=512
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=$HOSTNAME
AccountingStoragePass=$CLUSTER/munge.socket
AccountingStorageTRES=gres/gpu
AccountingStorageEnforce=associations,limits,qos
EnforcePartLimits=ALL
NodeName=DEFAULT RealMemory=2000000
NodeName=n1 NodeAddr=${address[n1]} Port=26818
NodeName=n2 NodeAddr=${address[n2]} Port=26819
PartitionName=DEFAULT DefaultTime=10
END
}

run_strict() {
  umask 022
  HOSTNAME=$login_name
  hostname "$HOSTNAME"
  mount -o X-mount.mkdir --bind "$CLUSTER" /cluster # since no node will see this machine's /tmp
  CLUSTER=/cluster
  unset TMPDIR XDG_RUNTIME_DIR
  mkdir -m 700 "$CLUSTER/private"
  make_user
  make_network
  make_storage
  set_aside_shown
  prepare "$(strict_conf)" AllowAccounts=lab-zenith-gpu
  mkdir -p "$MOLRUN_SYSROOT/proc/self"
  ln -s /proc/self/mounts "$MOLRUN_SYSROOT/proc/self"
  install -m 644 /dev/null "$CLUSTER/controller.log"
  start_accounting
  control start controller
  start_compute_node n1
  start_compute_node n2
  wait_for_nodes
  chmod a+r "$CLUSTER"/*.log
  become_login_node
  unset "${!XDG_@}"
  "${as_user[@]}" env --chdir="$home" HOME="$home" USER="$user" LOGNAME="$user" SHELL=/bin/bash "${@:-bash}"
}
