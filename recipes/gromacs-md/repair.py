"""Usage: repair.py FOLDER

Makes start.pdb from unrepaired.pdb and repair.json: it builds the atoms that have an occupancy of 0, and
renames the residues that another pH protonates differently. repair.tsv lists the changes.
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any, Dict, List

from build_atoms import Residue, build_missing_atoms
from predict_pka import choose_protonation


def read_residues(job: Dict[str, Any], lines: List[str]) -> List[Residue]:
    """The job names the atoms as the wwPDB does, in the order of the file's lines."""
    places = (number for number, line in enumerate(lines) if line.startswith("ATOM"))
    residues = []
    for chain, entries in enumerate(job["chains"]):
        for index, entry in enumerate(entries):
            residue = Residue(entry["name"], entry["label"], chain, index, entry["is_settled"], entry["states"])
            for name, place in zip(entry["atoms"], places):
                residue.lines[name] = place
                line = lines[place]
                if float(line[54:60]) > 0:
                    residue.positions[name] = [float(line[start:start + 8]) for start in (30, 38, 46)]
            residues.append(residue)
    return residues


def main(folder: Path) -> None:
    job = json.loads((folder / "repair.json").read_text())
    for package in ["PDBFixer"] + ([] if job["ph"] is None else ["PROPKA"]):
        print(f"version of {package}: {version(package)}", flush=True)
    lines = (folder / "unrepaired.pdb").read_text().splitlines()
    residues = read_residues(job, lines)
    for ligand in job["ligands"]:
        ligand["atoms"] = [atom for atom in ligand["atoms"] if atom["element"] != "H"]
    build_missing_atoms(residues, [[atom["position"] for atom in ligand["atoms"]] for ligand in job["ligands"]])
    changes = [] if job["ph"] is None else choose_protonation(residues, job["ligands"], job["ph"])
    for residue in residues:
        for name, place in residue.lines.items():
            line = lines[place]
            residue_name = f"{residue.states[residue.state]:<4}" if residue.state else line[17:21]
            position = "".join(f"{value:8.3f}" for value in residue.positions[name])
            lines[place] = f"{line[:17]}{residue_name}{line[21:30]}{position}  1.00{line[60:]}"
    (folder / "start.pdb").write_text("\n".join(lines) + "\n")
    (folder / "repair.tsv").write_text("".join("\t".join(change) + "\n" for change in changes))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
