format: 1
name: openfold3-weights-preview2
summary: The weights of OpenFold3 0.4 (OpenFold Consortium)
files: [of3-p2-155k.pt]
url: https://openfold3-data.s3.amazonaws.com/openfold3-parameters/of3-p2-155k.pt
sha256: unknown
unpacked_gb: 3
