format: 1
name: alphafold-uniprot
summary: UniProt of April 2021 (UniProt Consortium)
files: [uniprot/uniprot.fasta]
url: https://storage.googleapis.com/alphafold-databases/v3.0/uniprot_all_2021_04.fa.zst
sha256: unknown
unpacked_gb: 109
