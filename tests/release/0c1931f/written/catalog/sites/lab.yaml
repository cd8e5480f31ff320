format: 1
name: lab
runtime: podman
store: /srv/work/store
