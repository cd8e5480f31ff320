format: 1
name: alphafold-params-v2
summary: The parameters of AlphaFold 2.2 (Google DeepMind, CC BY 4.0)
files:
  - params/params_model_1.npz
  - params/params_model_2.npz
  - params/params_model_3.npz
  - params/params_model_4.npz
  - params/params_model_5.npz
  - params/params_model_1_ptm.npz
  - params/params_model_2_ptm.npz
  - params/params_model_3_ptm.npz
  - params/params_model_4_ptm.npz
  - params/params_model_5_ptm.npz
  - params/params_model_1_multimer_v2.npz
  - params/params_model_2_multimer_v2.npz
  - params/params_model_3_multimer_v2.npz
  - params/params_model_4_multimer_v2.npz
  - params/params_model_5_multimer_v2.npz
url: https://storage.googleapis.com/alphafold/alphafold_params_2022-03-02.tar
sha256: unknown
unpack_to: params
unpacked_gb: 6
