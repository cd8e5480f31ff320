format: 1
name: alphafold-obsolete
summary: The PDB's list of replaced entries (wwPDB)
files: [pdb_mmcif/obsolete.dat]
url: https://files.wwpdb.org/pub/pdb/data/status/obsolete.dat
sha256: unknown
