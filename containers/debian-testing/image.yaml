format: 1
name: debian-testing
summary: Debian 14, for programs newer than Debian 12 has
reference: docker.io/library/debian:forky-slim
bootstrap: forky
