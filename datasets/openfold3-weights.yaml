format: 1
name: openfold3-weights
summary: The weights of OpenFold3 0.5 (OpenFold Consortium)
files: [of3-ob-2025-06-30-174k.pt]
url: https://openfold3-data.s3.amazonaws.com/openfold3-parameters/of3-ob-2025-06-30-174k.pt
sha256: unknown
unpacked_gb: 3
