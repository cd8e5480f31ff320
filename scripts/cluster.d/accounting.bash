# The strict cluster's accounting: slurmdbd, on a MariaDB that has no network port.

start_database() {
  local folder=$CLUSTER/private/database
  local options=(--no-defaults --datadir="$folder/data" --tmpdir="$folder" --innodb-log-file-size=8M
    --innodb-flush-log-at-trx-commit=0)
  mkdir "$folder"
  mount -t tmpfs database "$folder"
  mariadb-install-db "${options[@]}" --skip-test-db --skip-name-resolve &>"$CLUSTER/database.log"
  mariadbd "${options[@]}" --user=root --skip-networking --socket="$folder/socket" &>>"$CLUSTER/database.log" &
  wait_until mariadb --no-defaults --socket="$folder/socket" --execute='select 1'
}

start_accounting() {
  start_database
  install -m 600 /dev/stdin "$CLUSTER/slurmdbd.conf" <<END
AuthInfo=socket=$CLUSTER/munge.socket
DbdHost=$HOSTNAME
SlurmUser=root
LogFile=$CLUSTER/accounting.log
PidFile=$CLUSTER/accounting.pid
StorageType=accounting_storage/mysql
StorageHost=localhost
StorageUser=root
$plugin_conf
END
  # A newer client library wants TLS unless told, even on a socket.
  MARIADB_TLS_DISABLE_PEER_VERIFICATION=1 MYSQL_UNIX_PORT=$CLUSTER/private/database/socket slurmdbd -D &>/dev/null &
  wait_until sacctmgr list cluster
  xargs -L 1 sacctmgr --immediate >>"$CLUSTER/accounting.log" <<END
add cluster dev
add account general,lab-zenith-gpu
add user $user Account=general,lab-zenith-gpu DefaultAccount=general MaxSubmitJobs=${CLUSTER_MAX_JOBS:-20}
${CLUSTER_ACCOUNTING-}
END
}
