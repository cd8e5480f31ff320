"""Finds run_alphafold.py, and tells its release by its flags. Importing it would take half a minute.

alphafold_probe.py --script=[PATH] [THE USER'S FLAGS...]
"""
import re
import shutil
import sys
from pathlib import Path

from hh_suite import find_hh_suite

PLACES = ["/app/alphafold", "/home/alphafold", "/opt/alphafold", "/alphafold"]
PROGRAMS = ["jackhmmer", "hhblits", "hhsearch", "hmmsearch", "hmmbuild", "kalign"]
LIBRARY_FLAGS = ("jax_", "verbosity", "log", "alsolog", "stderr")

# The flag that each release brought, the newest first.
RELEASES = {
    "models_to_relax": "2.3.2",
    "uniref30_database_path": "2.3.0",
    "num_multimer_predictions_per_model": "2.2",
    "use_gpu_relax": "2.1.2",
    "model_preset": "2.1.0",
}


def main() -> None:
    usual = [f"{place}/run_alphafold.py" for place in PLACES] + [shutil.which("run_alphafold.py") or ""]
    named = sys.argv[1].partition("=")[2]
    script = next((Path(path) for path in ([named] if named else usual) if Path(path).is_file()), None)
    if script is None:
        sys.exit("error: run_alphafold.py was not found; give its path in the image with --program")
    flags = set(re.findall(r"""['"](\w+)['"]""", script.read_text(encoding="utf-8")))
    release = next((name for flag, name in RELEASES.items() if flag in flags), None)
    if release is None:
        sys.exit(f"error: {script} is not of AlphaFold 2.1 or later; name another --image")
    for flag in (arg[2:].partition("=")[0] for arg in sys.argv[2:] if arg.startswith("--")):
        if not {flag, flag[2:]} & flags and not flag.startswith(LIBRARY_FLAGS):
            sys.exit(f"error: AlphaFold {release} has no flag --{flag}")
    find_hh_suite()
    missing = [program for program in PROGRAMS if not shutil.which(program)]
    if missing:
        sys.exit(f"error: AlphaFold needs {', '.join(missing)} on PATH; set that with --env")
    # Some images for AMD's GPUs have changed the platform that AlphaFold asks OpenMM for.
    relaxation = script.parent / "alphafold/relax/amber_minimize.py"
    uses_hip = relaxation.is_file() and re.search(r"""['"]HIP['"]""", relaxation.read_text(encoding="utf-8"))
    print(f"script: {script}\nrelease: {release}\nrelaxes with: {'HIP' if uses_hip else 'CUDA'}")


if __name__ == "__main__":
    main()
