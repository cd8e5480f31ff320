format: 1
name: msa
summary: HMMER, HH-suite and MMseqs2 from Debian, which search sequence databases for alignments
variants:
  stable:
    containerfile: Containerfile
    base: debian
    targets: [cpu]
    preferred: true
  # ColabFold's prebuilt databases are padded for GPUs, which needs MMseqs2 16. Debian 12 has 14, and Debian 13 has 15.
  testing:
    containerfile: Containerfile
    base: docker.io/library/debian:forky-slim
    targets: [cpu]
