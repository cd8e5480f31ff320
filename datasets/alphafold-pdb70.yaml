format: 1
name: alphafold-pdb70
summary: PDB70 of April 2020 (Söding and others)
files:
  - pdb70/pdb70_a3m.ffdata
  - pdb70/pdb70_a3m.ffindex
  - pdb70/pdb70_hhm.ffdata
  - pdb70/pdb70_hhm.ffindex
  - pdb70/pdb70_cs219.ffdata
  - pdb70/pdb70_cs219.ffindex
url: https://wwwuser.gwdguser.de/~compbiol/data/hhsuite/databases/hhsuite_dbs/old-releases/pdb70_from_mmcif_200401.tar.gz
sha256: unknown
unpack_to: pdb70
unpacked_gb: 61
