"""Starts AlphaFold 2 or 3: alphafold_start.py gpu|cpu ITS_OUTPUT_FOLDER RUN_ALPHAFOLD_PY FLAGS..."""
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Dict, List

ASK_JAX = "import jax; print('platform:', jax.devices()[0].platform)"


def require_gpu() -> None:
    """JAX would fall back to the CPU, and take days."""
    answer = subprocess.run([sys.executable, "-c", ASK_JAX], stdout=subprocess.PIPE).stdout.decode()
    if "platform:" not in answer or "platform: cpu" in answer:
        sys.exit("error: JAX does not see the GPU that this step was given")


def pass_over_absent_templates(flags: Dict[str, str]) -> List[str]:
    """AlphaFold 2 crashes on a hit that has no mmCIF file, but skips one that the PDB has withdrawn.

    Returns the flag for a list of obsolete entries that fits the files, unless the given one does.
    """
    present = {name[:-4] for name in os.listdir(flags["--template_mmcif_dir"])}
    seqres = flags.get("--pdb_seqres_database_path")
    with open(seqres or flags["--pdb70_database_path"] + "_cs219.ffindex", errors="replace") as lines:
        known = {line.lstrip(">")[:4].lower() for line in lines if not seqres or " mol:protein" in line}
    obsolete = Path(flags["--obsolete_pdbs_path"]).read_text().lower().splitlines()
    before = {line[20:24]: line[29:33].strip() for line in obsolete if line.startswith("obslte")}
    successors = dict(before)  # an empty one for an entry that was withdrawn
    absent = 0
    for entry in known:
        if successors.get(entry, entry) in present or successors.get(entry) == "":
            continue
        if entry in present:
            del successors[entry]
        else:
            successors[entry] = ""
            absent += 1
    if successors == before:
        return []
    if absent:
        print(f"warning: {absent} entries of the PDB have no mmCIF file, and are no templates", flush=True)
    rows = (f"OBSLTE    01-JAN-00 {entry}     {successor}".strip() for entry, successor in successors.items())
    Path("tmp/obsolete.dat").write_text("\n".join(rows) + "\n")
    return ["--obsolete_pdbs_path=tmp/obsolete.dat"]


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
    flags = {name: value for name, _, value in (argument.partition("=") for argument in command)}
    if "--template_mmcif_dir" in flags:
        command += pass_over_absent_templates(flags)
    os.execv(sys.executable, [sys.executable, "-B", *command])


if __name__ == "__main__":
    main()
