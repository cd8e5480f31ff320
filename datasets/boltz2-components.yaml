format: 1
name: boltz2-components
summary: The PDB's chemical components, as Boltz-2 reads them (MIT licence)
files: [mols/ALA.pkl]
url: https://huggingface.co/boltz-community/boltz-2/resolve/main/mols.tar
sha256: unknown
unpacked_gb: 3
