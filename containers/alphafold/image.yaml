format: 1
name: alphafold
summary: AlphaFold 2 for AMD's GPUs, as AMD and the Pawsey centre publish it
variants:
  rocm5.2:
    reference: docker.io/amddcgpuce/rocmalphafold_22_tf29:5.2.0-ub20
    version: "2.2"
    rocm: "5.2"
    targets: [gfx906, gfx908, gfx90a]
  rocm6.2:
    reference: quay.io/pawsey/alphafold2-amd-gpu:v2.3.2_rocm6.2.4
    version: "2.3.2"
    rocm: "6.2"
    targets: [gfx90a]
    unconfirmed: [gfx908, gfx942]
