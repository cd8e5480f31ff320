"""Starts AlphaFold on the alignments in msas/: alphafold_predict.py gpu|cpu RUN_ALPHAFOLD_PY FLAGS..."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

ASK_JAX = "import jax; print('platform:', jax.devices()[0].platform)"


def require_gpu() -> None:
    """JAX would fall back to the CPU, and take days."""
    answer = subprocess.run([sys.executable, "-c", ASK_JAX], stdout=subprocess.PIPE).stdout.decode()
    if "platform:" not in answer or "platform: cpu" in answer:
        sys.exit("error: JAX does not see the GPU that this step was given")


def main() -> None:
    device, *command = sys.argv[1:]
    if device == "gpu":
        require_gpu()

    # Models of an attempt that was cut short would be ranked with the new ones.
    output = Path("prediction")
    shutil.rmtree(output, ignore_errors=True)
    for alignment in Path("msas").rglob("*_hits.*"):
        link = output / alignment
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(os.path.relpath(alignment, link.parent))

    # A container's own temporary folder is often too small.
    (output / "tmp").mkdir()
    os.environ["TMPDIR"] = str((output / "tmp").resolve())
    if Path("/opt/hhsuite").is_dir():
        os.environ.setdefault("HHLIB", "/opt/hhsuite")
    os.execv(sys.executable, [sys.executable, "-B", *command])


if __name__ == "__main__":
    main()
