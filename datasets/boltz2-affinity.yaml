format: 1
name: boltz2-affinity
summary: The weights with which Boltz-2 predicts binding affinities (MIT licence)
files: [boltz2_aff.ckpt]
url: https://huggingface.co/boltz-community/boltz-2/resolve/main/boltz2_aff.ckpt
sha256: unknown
unpacked_gb: 3
