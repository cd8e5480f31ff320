"""Where a ligand's hydrogens and missing atoms lie."""

from typing import Any, List

import numpy
from rdkit import Chem
from rdkit.Chem import AllChem
from scipy.spatial import KDTree

from ligand_chemistry import LigandError, Match


def complete_pose(molecule: Any, found: Match, pocket: List[List[float]]) -> Any:
    """The positions of all atoms. Those of the structure stay, and missing ones go where there is most room."""
    bare = Chem.RemoveHs(molecule)
    known = numpy.array([atom["position"] for atom in found.values()])
    candidates = [numpy.zeros((bare.GetNumAtoms(), 3))]
    if len(found) < bare.GetNumAtoms():
        whole = Chem.Mol(molecule)
        fixed = {index: Chem.rdGeometry.Point3D(*atom["position"]) for index, atom in found.items()}
        AllChem.EmbedMultipleConfs(
            whole,
            30,
            randomSeed=1,
            coordMap=fixed,
            useRandomCoords=True,
            enforceChirality=False,
            useBasicKnowledge=True,
            ignoreSmoothingFailures=True,
        )
        candidates = [
            superposed(conformer.GetPositions()[: bare.GetNumAtoms()], list(found), known)
            for conformer in whole.GetConformers()
        ]
        if not candidates:
            raise LigandError("its missing atoms cannot be placed")
    missing = [index for index in range(bare.GetNumAtoms()) if index not in found]
    tree = KDTree(pocket or [[1e6] * 3])

    def overlap(positions: Any) -> float:
        return float((numpy.clip(3.5 - tree.query(positions[missing])[0], 0, None) ** 2).sum())

    best = min(candidates, key=overlap)
    best[list(found)] = known
    conformer = Chem.Conformer(bare.GetNumAtoms())
    conformer.SetPositions(best)
    bare.AddConformer(conformer)
    whole = Chem.AddHs(bare, addCoords=True)
    if len(found) == whole.GetNumAtoms():
        return best
    field = AllChem.UFFGetMoleculeForceField(whole)
    for index in found:
        field.AddFixedPoint(index)
    field.Initialize()
    field.Minimize(maxIts=500)
    return whole.GetConformer().GetPositions()


def superposed(positions: Any, indices: List[int], target: Any) -> Any:
    """The positions may be mirrored too, since distances alone have placed them."""
    centre = positions[indices].mean(axis=0)
    left, _, right = numpy.linalg.svd((positions[indices] - centre).T @ (target - target.mean(axis=0)))
    return (positions - centre) @ left @ right + target.mean(axis=0)
