format: 1
name: brcf-amdgpu
summary: The AMD GPU pod of UT Austin's BRCF, with MI100 GPUs and Docker
hosts: ["amdgcomp[0-9]*"]
gpu: MI100
rocm: 6.3.1
runtime: docker
datasets:
  alphafold: /stor/scratch/AlphaFold
  alphafold-default: /stor/scratch/AlphaFold/data.4
  gromacs: /stor/scratch/GROMACS
image_scripts:
  alphafold: /stor/scratch/AlphaFold/run_*rocm.sh
