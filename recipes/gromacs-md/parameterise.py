"""Usage: parameterise.py NAME.json CACHE [CACHE_TO_READ...]

Gives a ligand its bond orders, hydrogens and parameters. Beside the job's file it writes NAME-types.itp and
NAME.itp, NAME.gro with all copies, and NAME.tsv with the changes.
"""

import json
import sys
from pathlib import Path
from typing import Any, Dict, List

from rdkit import Chem, rdBase

import amber_parameters
import ligand_chemistry
from ligand_chemistry import LigandError
from ligand_pose import complete_pose


def gro_text(name: str, numbers: List[int], atom_names: List[str], poses: List[Any]) -> str:
    lines: List[str] = []
    for number, pose in zip(numbers, poses):
        for atom, position in zip(atom_names, pose):
            coordinates = "".join(f"{value / 10:8.3f}" for value in position)
            serial = (len(lines) + 1) % 100000
            lines.append(f"{abs(number) % 100000:5}{name:<5}{atom:>5}{serial:5}{coordinates}\n")
    return f"{name}\n{len(lines)}\n{''.join(lines)}0 0 0\n"


def name_atoms(molecule: Any, known: Dict[int, str]) -> List[str]:
    """An atom keeps its name in the structure, unless another has that too."""
    names: List[str] = []
    taken = set(known.values())
    for atom in molecule.GetAtoms():
        name = known.get(atom.GetIdx(), "")
        if not 0 < len(name) <= 5 or name in names or " " in name:
            candidates = (f"{atom.GetSymbol().upper()}{number}" for number in range(1, 1000))
            name = next(candidate for candidate in candidates if candidate not in taken)
            taken.add(name)
        names.append(name)
    return names


def print_versions() -> None:
    """For the run's methods paragraph."""
    print("version of RDKit:", rdBase.rdkitVersion, flush=True)
    for package in Path(sys.prefix, "conda-meta").glob("ambertools-*.json"):
        print("version of AmberTools:", package.name.split("-")[1], flush=True)


def main(path: Path, caches: List[Path]) -> None:
    print_versions()
    job = json.loads(path.read_text())
    name, copies = job["name"], job["copies"]
    changes: List[List[str]] = []
    if name.endswith("_ion"):
        residue, atom_names = name[:-4], [name[:-4]]
        molecule = ligand_chemistry.from_dictionary(residue)
        poses: List[Any] = [[copy["atoms"][0]["position"]] for copy in copies]
        types, topology = amber_parameters.for_ion(molecule, name, job["water"])
        method = "Li and Merz's 12-6 parameters"
    else:
        molecule, source = ligand_chemistry.identify(job)
        matches = [ligand_chemistry.match(molecule, copy["atoms"]) for copy in copies]
        poses = [complete_pose(molecule, match, job["pocket"]) for match in matches]
        for copy, match in zip(copies, matches):
            if len(match) < molecule.GetNumHeavyAtoms():
                changes.append(["missing_atoms", "missing atoms of a ligand are rebuilt", copy["label"]])
        residue = name[:5]
        smiles, order = amber_parameters.in_order_of_parameters(molecule, poses[0])
        names = name_atoms(molecule, {index: atom["name"] for index, atom in matches[0].items()})
        atom_names, poses = [names[index] for index in order], [pose[order] for pose in poses]
        types, topology = amber_parameters.for_molecule(smiles, name, atom_names, caches)
        method = f"GAFF2's parameters with AM1-BCC charges; it is {smiles}, from {source}"
    charge = Chem.GetFormalCharge(molecule)
    signed = f"{charge:+}" if charge else "0"
    changes.append(["ligand", f"{residue} has a charge of {signed}, and {method}", "", str(charge)])
    stem = path.parent / name
    Path(f"{stem}-types.itp").write_text(types)
    Path(f"{stem}.itp").write_text(topology)
    Path(f"{stem}.gro").write_text(gro_text(residue, [copy["number"] for copy in copies], atom_names, poses))
    Path(f"{stem}.tsv").write_text("".join("\t".join(change) + "\n" for change in changes))


if __name__ == "__main__":
    ligand = Path(sys.argv[1]).stem.replace("_ion", "")
    try:
        main(Path(sys.argv[1]), [Path(folder) for folder in sys.argv[2:]])
    except LigandError as error:
        sys.exit(
            f"error: {ligand}: {error}\n  hint: describe it with --ligand {ligand}:SMILES, or an sdf "
            f"or itp file; or go on without it, with --leave-out {ligand}"
        )
