format: 1
name: alphafold-mmcif
summary: The structures of the PDB in September 2022 (wwPDB)
files: [pdb_mmcif/mmcif_files]
url: https://storage.googleapis.com/alphafold-databases/v3.0/pdb_2022_09_28_mmcif_files.tar.zst
sha256: unknown
unpack_to: pdb_mmcif
unpacked_gb: 256
