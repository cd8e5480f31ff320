format: 1
name: alphafold-params-v1
summary: The parameters of AlphaFold 2.1 (Google DeepMind, CC BY 4.0)
files: [params/params_model_5_multimer.npz]
url: https://storage.googleapis.com/alphafold/alphafold_params_2022-01-19.tar
sha256: unknown
unpack_to: params
unpacked_gb: 6
