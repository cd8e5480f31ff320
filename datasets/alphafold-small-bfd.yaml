format: 1
name: alphafold-small-bfd
summary: A sequence of each of BFD's clusters (Steinegger and Söding)
files: [small_bfd/bfd-first_non_consensus_sequences.fasta]
url: https://storage.googleapis.com/alphafold-databases/reduced_dbs/bfd-first_non_consensus_sequences.fasta.gz
sha256: unknown
unpacked_gb: 19
