format: 1
site: local
runtime: host
scheduler: local
slurm: {time: 1h}
shared: [/cluster]
storage: /cluster/work/$USER
store: /cluster/store
trusted: [librarian]
binds: [/usr/share]
env: {LAB: mine}
images: {pytorch: registry.example/lab/pytorch:2.4}
environments:
  pytorch: {conda: torch}
sites:
  local:
    env: {ROOM: here}
