"""Starts AlphaFold 2 or 3: alphafold_start.py gpu|cpu ITS_OUTPUT_FOLDER RUN_ALPHAFOLD_PY FLAGS..."""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ASK_JAX = "import jax; print('platform:', jax.devices()[0].platform)"


def require_gpu() -> None:
    """JAX would fall back to the CPU, and take days."""
    answer = subprocess.run([sys.executable, "-c", ASK_JAX], stdout=subprocess.PIPE).stdout.decode()
    if "platform:" not in answer or "platform: cpu" in answer:
        sys.exit("error: JAX does not see the GPU that this step was given")


def main() -> None:
    device, folder, *command = sys.argv[1:]
    if device == "gpu":
        require_gpu()

    # AlphaFold 2 would leave the models of an attempt that was cut short, and 3 would write to another folder.
    if os.path.isdir(folder) and os.listdir(folder):
        os.makedirs("previous", exist_ok=True)
        os.rename(folder, tempfile.mkdtemp(prefix="unfinished-", dir="previous"))
    for alignment in Path("msas").rglob("*_hits.*"):  # where AlphaFold 2 looks for them
        link = folder / alignment
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(os.path.relpath(alignment, link.parent))

    # A container's own temporary folder is often too small.
    os.makedirs("tmp", exist_ok=True)
    os.environ["TMPDIR"] = os.path.abspath("tmp")
    if Path("/opt/hhsuite").is_dir():
        os.environ.setdefault("HHLIB", "/opt/hhsuite")
    os.execv(sys.executable, [sys.executable, "-B", *command])


if __name__ == "__main__":
    main()
