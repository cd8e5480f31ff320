format: 1
name: boltz2-weights
summary: The weights with which Boltz-2 predicts structures (MIT licence)
files: [boltz2_conf.ckpt]
url: https://huggingface.co/boltz-community/boltz-2/resolve/main/boltz2_conf.ckpt
sha256: unknown
unpacked_gb: 3
