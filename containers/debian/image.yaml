format: 1
name: debian
summary: Debian 12 with a shell and the core utilities
reference: docker.io/library/debian:bookworm-slim
bootstrap: bookworm
