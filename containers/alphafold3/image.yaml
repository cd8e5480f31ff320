format: 1
name: alphafold3
summary: AlphaFold 3 for AMD's GPUs, as the Pawsey centre publishes it
reference: quay.io/pawsey/alphafold3:rocm7.1.1
rocm: "7.1"
unconfirmed: [gfx90a, gfx942, gfx950]
