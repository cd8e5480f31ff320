"""Turns the user's sdf, mol or mol2 file into a SMILES. Every engine that folds ligands brings RDKit."""
import importlib
import sys


def smiles_of(text: str) -> str:
    """Stereocentres are those of the coordinates, or of a drawing's wedges."""
    chem = importlib.import_module("rdkit.Chem")
    molecule = chem.MolFromMol2Block(text) if "@<TRIPOS>" in text else chem.MolFromMolBlock(text)
    if molecule is None:
        sys.exit("error: RDKit cannot read a ligand's file, as the lines above say; give its SMILES instead")
    if molecule.GetConformer().Is3D():
        chem.AssignStereochemistryFrom3D(molecule)
    smiles: str = chem.MolToSmiles(molecule)
    print(f"a ligand's file is read as {smiles}", flush=True)
    return smiles
