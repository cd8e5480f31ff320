format: 1
name: alphafold-params-v3
summary: The parameters of AlphaFold 2.3 (Google DeepMind, CC BY 4.0)
files: [params/params_model_5_multimer_v3.npz]
url: https://storage.googleapis.com/alphafold/alphafold_params_2022-12-06.tar
sha256: unknown
unpack_to: params
unpacked_gb: 6
