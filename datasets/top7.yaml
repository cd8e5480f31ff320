format: 1
name: top7
summary: The crystal structure of the designed protein Top7, entry 1QYS (Kuhlman and others; wwPDB)
files: [1qys.cif.gz]
url: https://files.wwpdb.org/pub/pdb/data/structures/divided/mmCIF/qy/1qys.cif.gz
sha256: unknown
