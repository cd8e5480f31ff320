# shellcheck shell=bash
# The configuration that molrun gives to `enroot start --conf`.

# Lines of an fstab, which unlike --mount can spell a colon.
mounts() {
  printf '%s\n' "$MOLRUN_MOUNTS"
}

# Ranks find each other, and their GPUs, through the variables that srun sets.
environ() {
  echo "NVIDIA_VISIBLE_DEVICES=$NVIDIA_VISIBLE_DEVICES"
  [[ -n ${MOLRUN_RANKS-} ]] || return 0
  env | grep -E '^(SLURMD?_|PMIX?_|(ROCR|CUDA)_VISIBLE_DEVICES=)' || true
}

# Instead of the image's entrypoint.
rc() {
  exec "$@"
}
