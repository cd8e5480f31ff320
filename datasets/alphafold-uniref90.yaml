format: 1
name: alphafold-uniref90
summary: UniRef90 of May 2022 (UniProt Consortium)
files: [uniref90/uniref90.fasta]
url: https://storage.googleapis.com/alphafold-databases/v3.0/uniref90_2022_05.fa.zst
sha256: unknown
unpacked_gb: 72
