format: 1
name: alphafold3-weights
summary: The parameters of AlphaFold 3 (Google DeepMind, for non-commercial use under its own terms)
files: [af3.bin.zst]
url: https://storage.googleapis.com/alphafold3/af3.bin.zst
sha256: unknown
terms: https://github.com/google-deepmind/alphafold3/blob/main/WEIGHTS_TERMS_OF_USE.md
unpacked_gb: 2
