format: 1
name: alphafold-pdb-seqres
summary: The sequences of the PDB in September 2022 (wwPDB)
files: [pdb_seqres/pdb_seqres.txt]
url: https://storage.googleapis.com/alphafold-databases/v3.0/pdb_seqres_2022_09_28.fasta.zst
sha256: unknown
unpacked_gb: 1
