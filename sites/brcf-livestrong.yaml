format: 1
name: brcf-livestrong
summary: The Livestrong pod of UT Austin's BRCF, with MI50 GPUs and Docker
hosts: ["livecomp[0-9]*"]
gpu: MI50
rocm: 5.7.2
runtime: docker
datasets:
  alphafold: /stor/scratch/AlphaFold
  alphafold-default: /stor/scratch/AlphaFold/data.4
  gromacs: /stor/scratch/GROMACS
image_scripts:
  alphafold: /stor/scratch/AlphaFold/run_*rocm.sh
environments:
  # TensorFlow 2.13 is the last for MI50, and needs an older Python than the servers' own.
  tensorflow: {source: /stor/scratch/GPU_info/activate_tensorflow_amd_conda}
