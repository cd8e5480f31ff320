format: 1
name: local
summary: This machine, with Podman
runtime: podman
