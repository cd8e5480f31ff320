"""Chooses the protonation of side chains at a pH, from PROPKA's pKa values."""

import io
import string
from typing import Any, Dict, List, Tuple

import propka.run
from scipy.spatial import KDTree

from build_atoms import Position, Residue

# Whether it carries the proton at pH 7, and Amber's name for its other state.
GROUPS = {
    "ASP": (False, "ASH"),
    "GLU": (False, "GLH"),
    "HIS": (False, "HIP"),
    "LYS": (True, "LYN"),
    "CYS": (True, "CYM"),
    "TYR": (True, ""),
    "ARG": (True, ""),
    "N+": (True, ""),
    "C-": (False, ""),
}


def address(place: int) -> Tuple[str, int]:
    """A chain id and a number that no other residue has."""
    return string.ascii_letters[place // 9999], place % 9999 + 1


def pdb_line(record: str, atom: str, element: str, residue: str, place: int, position: Position) -> str:
    chain, number = address(place)
    name = atom if len(element) > 1 or len(atom) > 3 else " " + atom
    coordinates = "".join(f"{value:8.3f}" for value in position)
    return f"{record:<6}    1 {name[:4]:<4} {residue[:3]:>3} {chain}{number:4}    {coordinates}  1.00  0.00\n"


def pdb_text(residues: List[Residue], ligands: List[Dict[str, Any]]) -> str:
    lines = []
    for place, residue in enumerate(residues):
        lines += ["TER   \n"] if residue.index == 0 else []
        lines += [
            pdb_line("ATOM", name, name[0], residue.name, place, position)
            for name, position in residue.positions.items()
        ]
        if (
            "OXT" not in residue.positions
            and {"CA", "C", "O"} <= residue.positions.keys()
            and (place + 1 == len(residues) or residues[place + 1].index == 0)
        ):
            alpha, carbon, oxygen = (residue.positions[name] for name in ("CA", "C", "O"))
            terminal = [c + 0.9 * (2 * c - a - o) for a, c, o in zip(alpha, carbon, oxygen)]
            lines.append(pdb_line("ATOM", "OXT", "O", residue.name, place, terminal))
    for place, ligand in enumerate(ligands, len(residues)):
        lines += [
            pdb_line("HETATM", atom["name"], atom["element"], ligand["name"], place, atom["position"])
            for atom in ligand["atoms"]
        ]
    return "".join(lines)


def neutral_histidine(residue: Residue, oxygens: Any) -> str:
    """The proton goes to the nitrogen that can give it to an oxygen, and otherwise to NE2."""
    delta, epsilon = (oxygens.query(residue.positions[name])[0] for name in ("ND1", "NE2"))
    return "HID" if delta < min(3.2, epsilon) else "HIE"


def choose_protonation(residues: List[Residue], ligands: List[Dict[str, Any]], ph: float) -> List[List[str]]:
    """Sets the residues' states, and returns the changes."""
    molecule = propka.run.single("system.pdb", ["--quiet"], io.StringIO(pdb_text(residues, ligands)), False)
    by_address = {address(place): residue for place, residue in enumerate(residues)}
    oxygens = KDTree(
        [
            position
            for residue in residues
            for name, position in residue.positions.items()
            if name.startswith("O")
        ]
    )
    changes = []
    for group in molecule.conformations["AVR"].groups:
        residue = by_address.get((group.atom.chain_id, group.atom.res_num))
        is_terminus = group.residue_type in ("N+", "C-")
        if residue is None or group.residue_type not in GROUPS or (residue.is_settled and not is_terminus):
            continue
        has_proton_at_7, state = GROUPS[group.residue_type]
        if (group.pka_value > ph) == has_proton_at_7:
            if group.residue_type != "HIS":
                continue
            state = neutral_histidine(residue, oxygens)
        where = f"{'the terminus of ' if is_terminus else ''}{residue.label} (pKa {group.pka_value:.1f})"
        if state in residue.states:
            residue.state = state
            detail = f"{residue.chain} {residue.index} {state}"
            changes.append(
                ["protonation", "a side chain is protonated by its pKa", f"{where} as {state}", detail]
            )
        else:
            changes.append(
                [
                    "protonation",
                    "a group stays as at pH 7 despite its pKa, since the force field has no other form of it",
                    where,
                ]
            )
    return changes
