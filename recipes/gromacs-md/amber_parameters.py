"""Parameters from AmberTools, as GROMACS's text: the atom types, and the molecule type."""

import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, List, Tuple

import parmed
from rdkit import Chem
from rdkit.Chem import AllChem, rdMolDescriptors

from ligand_chemistry import LigandError

TLEAP_SCRIPT = """source leaprc.gaff2
loadamberparams ligand.frcmod
ligand = loadmol2 ligand.mol2
saveamberparm ligand ligand.prmtop ligand.inpcrd
quit
"""


def extended_conformer(smiles: str) -> Any:
    """The charges are those of one shape, whatever the pose. A folded one would polarise itself."""
    molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
    numbers = list(AllChem.EmbedMultipleConfs(molecule, 10, randomSeed=1)) or list(
        AllChem.EmbedMultipleConfs(molecule, 10, randomSeed=1, useRandomCoords=True, enforceChirality=False)
    )
    if not numbers:
        raise LigandError("RDKit finds no shape for " + smiles)
    widest = max(numbers, key=lambda number: float(rdMolDescriptors.CalcRadiusOfGyration(molecule, number)))
    molecule = Chem.Mol(molecule, confId=widest)
    properties = AllChem.MMFFGetMoleculeProperties(molecule)
    if properties is not None:
        properties.SetMMFFEleTerm(False)
        AllChem.MMFFGetMoleculeForceField(molecule, properties).Minimize(maxIts=2000)
    return molecule


def run_ambertools(smiles: str, folder: Path) -> None:
    """AM1 does not minimise: in a vacuum that moves protons between charged groups, and takes minutes."""
    molecule = extended_conformer(smiles)
    Chem.MolToMolFile(molecule, str(folder / "ligand.mol"))
    (folder / "tleap.in").write_text(TLEAP_SCRIPT)
    for command, product in (
        (
            [
                "antechamber",
                "-i",
                "ligand.mol",
                "-fi",
                "mdl",
                "-o",
                "ligand.mol2",
                "-fo",
                "mol2",
                "-at",
                "gaff2",
                "-c",
                "bcc",
                "-nc",
                str(Chem.GetFormalCharge(molecule)),
                "-rn",
                "LIG",
                "-dr",
                "no",
                "-pf",
                "y",
                "-ek",
                "qm_theory='AM1', maxcyc=0, ndiis_attempts=700",
            ],
            "ligand.mol2",
        ),
        (
            # 2 is GAFF2. Given the word, parmchk2 takes GAFF or GAFF2 by chance.
            ["parmchk2", "-i", "ligand.mol2", "-f", "mol2", "-s", "2", "-o", "ligand.frcmod"],
            "ligand.frcmod",
        ),
        (["tleap", "-f", "tleap.in"], "ligand.prmtop"),
    ):
        if subprocess.run(command, cwd=folder).returncode != 0 or not (folder / product).stat().st_size:
            raise LigandError(f"{command[0]} has failed on {smiles}")
    if "ATTN" in (folder / "ligand.frcmod").read_text():
        raise LigandError("GAFF2 has no parameters for a part of " + smiles)


def cached_parameters(smiles: str, caches: List[Path]) -> Any:
    """New parameters go to the first cache."""
    entries = [cache / (hashlib.sha256(smiles.encode()).hexdigest() + ".prmtop") for cache in caches]
    entry = next((each for each in entries if os.access(each, os.R_OK)), entries[0])
    if entry.exists():
        print("the cache has the parameters of", smiles)
    else:
        with tempfile.TemporaryDirectory(dir=".") as folder:
            run_ambertools(smiles, Path(folder))
            handle, draft = tempfile.mkstemp(dir=entry.parent, prefix=".")
            os.close(handle)
            shutil.copy(Path(folder) / "ligand.prmtop", draft)
            os.replace(draft, entry)
    return parmed.load_file(str(entry))


def restraints(indices: List[int]) -> str:
    lines = "".join(f"{index + 1} 1 1000 1000 1000\n" for index in indices)
    return f"#ifdef POSRES\n[ position_restraints ]\n{lines}#endif\n"


def in_order_of_parameters(molecule: Any, pose: Any) -> Tuple[str, List[int]]:
    """The canonical SMILES of the pose, and for each atom of its parameters the molecule's."""
    posed = Chem.Mol(molecule)
    conformer = Chem.Conformer(posed.GetNumAtoms())
    conformer.SetPositions(pose)
    posed.AddConformer(conformer)
    for bond in posed.GetBonds():  # a file may mark a double bond as either cis or trans
        bond.SetStereo(Chem.BondStereo.STEREONONE)
        bond.SetBondDir(Chem.BondDir.NONE)
    Chem.AssignStereochemistryFrom3D(posed)
    for atom in posed.GetAtoms():
        if atom.GetSymbol() in ("N", "P"):
            atom.SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
    smiles = Chem.MolToSmiles(Chem.RemoveHs(posed))
    return smiles, list(posed.GetSubstructMatch(Chem.AddHs(Chem.MolFromSmiles(smiles))))


def for_molecule(smiles: str, name: str, atom_names: List[str], caches: List[Path]) -> Tuple[str, str]:
    structure = cached_parameters(smiles, caches)
    charge = Chem.GetFormalCharge(Chem.MolFromSmiles(smiles))
    excess = sum(atom.charge for atom in structure.atoms) - charge  # from rounding
    if abs(excess) > 0.05:
        raise LigandError(f"its charges add up to {charge + excess:.2f}, and not {charge}")
    structure.residues[0].name = name[:5]
    for atom, atom_name in zip(structure.atoms, atom_names):
        atom.name = atom_name
        atom.charge -= excess / len(structure.atoms)
        # Each ligand has types of its own, since grompp warns of one that is defined twice.
        atom.type = atom.atom_type.name = f"{name}_{atom.type}"
    text = io.StringIO()
    parmed.gromacs.GromacsTopologyFile.from_structure(structure).write(text)
    parts = re.search(r"(\[ atomtypes \].*?)(\[ moleculetype \].*?)\[ system \]", text.getvalue(), re.DOTALL)
    assert parts is not None
    topology = re.sub(r"(?m)^\S+(\s+3)$", name + r"\1", parts[2], count=1)
    return parts[1], f"; {smiles}\n{topology}" + restraints(
        [atom.idx for atom in structure.atoms if atom.atomic_number > 1]
    )


def for_ion(molecule: Any, name: str, water: str) -> Tuple[str, str]:
    """Li and Merz have fitted a set for each of the commoner waters; any other takes that of TIP3P."""
    atom = molecule.GetAtomWithIdx(0)
    charge = atom.GetFormalCharge()
    symbol = f"{atom.GetSymbol()}{abs(charge) if abs(charge) > 1 else ''}{'+' if charge > 0 else '-'}"
    water = {"spc": "spce", "tip4p": "tip4pew", "tips3p": "tip3p"}.get(water, water)
    for path in sorted(Path(sys.prefix, "dat/leap/parm").glob(f"frcmod.ions*lm_126_{water}")):
        found = re.search(rf"(?m)^ *{re.escape(symbol)}\s+(\S+)\s+(\S+)", path.read_text().split("NONB")[1])
        if found and charge != 0:
            sigma, epsilon = 0.2 * float(found[1]) / 2 ** (1 / 6), 4.184 * float(found[2])
            kind = f"{name} {atom.GetAtomicNum()} {atom.GetMass()} 0 A {sigma:.6g} {epsilon:.6g}"
            atoms = f"[ atoms ]\n1 {name} 1 {name[:-4]} {name[:-4]} 1 {charge}\n"
            return f"[ atomtypes ]\n{kind}\n", f"[ moleculetype ]\n{name} 1\n{atoms}{restraints([0])}"
    raise LigandError(f"AmberTools has no parameters for {symbol if charge else atom.GetSymbol()}")
