format: 1
name: alphafold-mgnify
summary: MGnify's clusters of May 2022 (EMBL-EBI)
files: [mgnify/mgy_clusters_2022_05.fa]
url: https://storage.googleapis.com/alphafold-databases/v2.3/mgy_clusters_2022_05.fa.gz
sha256: unknown
unpacked_gb: 129
