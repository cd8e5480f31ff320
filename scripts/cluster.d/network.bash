# The strict cluster's network. It has a way out, and nothing can come in.

declare -A address=([login]=10.200.0.1 [n1]=10.200.0.2 [n2]=10.200.0.3)

# slirp4netns stays in the machine's own namespaces, where it makes the cluster's connections as any program would.
connect_to_outside() {
  nsenter --target "$PPID" --net --mount setpriv --pdeathsig KILL \
    slirp4netns --configure --disable-host-loopback --mtu 65520 --cidr 10.200.1.0/24 $$ outside &>"$CLUSTER/network.log" &
  wait_until ip route get 10.200.1.3
  rm -f /etc/resolv.conf
  echo 'nameserver 10.200.1.3' >/etc/resolv.conf
}

# Sets `node_network` to the network namespace of the compute nodes.
make_network() {
  connect_to_outside
  printf '%s %s\n' 127.0.0.1 localhost "${address[login]}" "$HOSTNAME" "${address[n1]}" n1 "${address[n2]}" n2 >/etc/hosts
  local link=lo
  node_network=/proc/$$/ns/net
  if [[ -n ${CLUSTER_NODES_OFFLINE-} ]]; then
    link=inside node_network=$CLUSTER/private/network
    touch "$node_network"
    unshare --net="$node_network" ip link set lo up
    ip link add inside type veth peer name inside netns "$node_network"
  fi
  ip address add "${address[login]}/24" dev $link
  ip link set $link up
  nsenter --net="$node_network" ip -batch - <<END
address add ${address[n1]}/24 dev $link
address add ${address[n2]}/24 dev $link
link set $link up
END
}
