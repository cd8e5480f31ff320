"""What molecule a ligand is, how it is protonated, and which of its atoms the structure has."""

import math
from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

from biotite.structure import info
from rdkit import Chem, RDLogger
from rdkit.Chem import rdDetermineBonds

Atom = Dict[str, Any]  # of the structure: name, element, position, and the index of its residue as `part`
Match = Dict[int, Atom]  # by the index of the molecule's atom

# The first atom of each pattern loses or gains a proton, by the pKa that is usual for its group. Each rule sees
# what the earlier ones have done.
ACIDS = [
    ("[OX2H][SX4](=O)=O", 0.0),
    ("[OX2H][PX4;!$(P[O-])]=[O,S]", 1.5),
    ("[OX2H][CX3]=O", 4.5),
    ("[nH;$(n1nnnc1),$(n1nncn1)]", 4.9),
    ("[NX3H](C=O)S(=O)=O", 4.5),
    ("[OX2H][#6X3]=,:[#6X3][#6X3](=O)[#8X2]", 4.5),  # ascorbate and the coumarins
    ("[OX2H,SX2H][PX4]=[O,S]", 6.5),
]
BASES = [
    ("[NX2;!$(N[!#6;!#1]);!$(NC=O);!$(NC#N);!$(N=CNC=[N+])]=[CX3;!$(CN[!#6;!#1]);!$(CNC=O)][NX3]", 11.5),
    ("[NX3+0;!$(N[!#6;!#1]);!$(N[#6;!X4]);!$(NCC[N+]);!$(NCC(F)F);!$(NCC#N);!$(NC[O,N,S])][CX4]", 9.5),
    ("[nX2;$(n1cn([#1,#6X4])cc1),$(n1c[nH]cc1);R1]", 6.5),
    ("[nX2;$(n1ccccc1)]", 4.5),
]

# Signs that bonds were assigned for the wrong charge: a carbon ion or radical, or a quinoid ring in place of
# two cations.
MISREAD = ["[#6;!+0,!v4]", "[#6]=[#6]1[#6]=,:[#6][$([#6]=[#6]),$([#7X3+0])][#6]=,:[#6]1"]

RDLogger.DisableLog("rdApp.*")


class LigandError(Exception):
    pass


def from_dictionary(code: str) -> Any:
    """A component of the wwPDB's Chemical Component Dictionary, with its hydrogens and its atoms' names."""
    atoms, bonds = (info.get_from_ccd(table, code) for table in ("chem_comp_atom", "chem_comp_bond"))
    if atoms is None:
        raise LigandError(f"the Chemical Component Dictionary has no {code}")
    molecule = Chem.RWMol()
    places = {}
    for name, element, charge, leaves in zip(
        *(atoms[key].as_array() for key in ("atom_id", "type_symbol", "charge", "pdbx_leaving_atom_flag"))
    ):
        atom = Chem.Atom("H" if element == "D" else element.capitalize())
        atom.SetFormalCharge(int(charge))
        atom.SetProp("name", str(name))
        atom.SetBoolProp("leaves", bool(leaves == "Y"))
        places[name] = molecule.AddAtom(atom)
    orders = {"SING": Chem.BondType.SINGLE, "DOUB": Chem.BondType.DOUBLE, "TRIP": Chem.BondType.TRIPLE}
    if bonds is not None:
        for first, second, order in zip(
            *(bonds[key].as_array() for key in ("atom_id_1", "atom_id_2", "value_order"))
        ):
            molecule.AddBond(places[first], places[second], orders[order.upper()])
    Chem.SanitizeMol(molecule)
    return molecule


def connect(atoms: List[Atom]) -> Any:
    """The atoms, joined by single bonds where they are close."""
    molecule = Chem.RWMol()
    radius = Chem.GetPeriodicTable().GetRcovalent
    for index, atom in enumerate(atoms):
        molecule.AddAtom(Chem.Atom(atom["element"]))
        for other in range(index):
            length = math.dist(atom["position"], atoms[other]["position"])
            if length < radius(atom["element"]) + radius(atoms[other]["element"]) + 0.35:
                molecule.AddBond(other, index, Chem.BondType.SINGLE)
    return molecule


def heavy(atoms: List[Atom]) -> List[Atom]:
    return [atom for atom in atoms if atom["element"] != "H"]


def from_components(codes: List[str], atoms: List[Atom]) -> Any:
    """Where two components are bonded, each loses the atom that the bond has replaced."""
    whole = Chem.RWMol()
    for part, code in enumerate(codes):
        component = Chem.RemoveHs(from_dictionary(code))
        for atom in component.GetAtoms():
            atom.SetIntProp("part", part)
        whole.InsertMol(component)
    places = {(atom.GetIntProp("part"), atom.GetProp("name")): atom for atom in whole.GetAtoms()}
    present = {(atom["part"], atom["name"]) for atom in atoms}
    replaced = []
    for bond in connect(atoms).GetBonds():
        ends = [
            (atoms[index]["part"], atoms[index]["name"])
            for index in (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())
        ]
        if ends[0][0] == ends[1][0]:
            continue
        if any(end not in places for end in ends):
            raise LigandError("its atoms' names are not those of the Chemical Component Dictionary")
        for end in ends:
            absent = [
                other
                for other in places[end].GetNeighbors()
                if other.GetDegree() == 1 and (end[0], other.GetProp("name")) not in present
            ]
            replaced += [
                other.GetIdx()
                for other in sorted(absent, key=lambda other: not other.GetBoolProp("leaves"))[:1]
            ]
            places[end].SetNoImplicit(False)
            places[end].SetNumExplicitHs(0)
        whole.AddBond(places[ends[0]].GetIdx(), places[ends[1]].GetIdx(), Chem.BondType.SINGLE)
    for index in sorted(set(replaced), reverse=True):
        whole.RemoveAtom(index)
    Chem.SanitizeMol(whole)
    return whole


def has_pattern(molecule: Any, pattern: str) -> bool:
    return bool(molecule.HasSubstructMatch(Chem.MolFromSmarts(pattern)))


def from_hydrogens(atoms: List[Atom]) -> Any:
    """The bond orders and charge follow from the atoms, if all hydrogens are there."""
    lines = [f"{atom['element']} {' '.join(f'{value:.4f}' for value in atom['position'])}" for atom in atoms]
    for charge in (0, 1, -1, 2, -2, 3, -3, 4, -4):
        molecule = Chem.MolFromXYZBlock("\n".join([str(len(lines)), "", *lines]))
        try:
            rdDetermineBonds.DetermineBonds(molecule, charge=charge, maxIterations=10000)
        except (ValueError, RuntimeError):
            continue
        # RDKit may put the charge of an amidinium on its carbon.
        for carbon, nitrogen in molecule.GetSubstructMatches(Chem.MolFromSmarts("[#6+]-[#7X3+0]")):
            if molecule.GetAtomWithIdx(carbon).GetFormalCharge():
                molecule.GetAtomWithIdx(carbon).SetFormalCharge(0)
                molecule.GetAtomWithIdx(nitrogen).SetFormalCharge(1)
                molecule.GetBondBetweenAtoms(carbon, nitrogen).SetBondType(Chem.BondType.DOUBLE)
        Chem.SanitizeMol(molecule)
        # With only its polar hydrogens, a saturated ring would pass for an aromatic one.
        if has_pattern(molecule, "[#6][#1]") and not any(has_pattern(molecule, sign) for sign in MISREAD):
            return molecule
    raise LigandError("its hydrogens do not tell its bond orders; it may lack some")


def from_file(text: str, form: str) -> Any:
    """None if RDKit cannot read it, as with a mol2 file that has a force field's atom types."""
    try:
        return (Chem.MolFromMol2Block if form == "mol2" else Chem.MolFromMolBlock)(text, removeHs=False)
    except RuntimeError:
        return None


def protonate(molecule: Any, ph: float) -> Any:
    molecule = Chem.RemoveHs(molecule)
    for pattern, change in [(acid, -1) for acid, pka in ACIDS if ph > pka] + [
        (base, 1) for base, pka in BASES if ph < pka
    ]:
        query = Chem.MolFromSmarts(pattern)
        while molecule.HasSubstructMatch(query):
            atom = molecule.GetAtomWithIdx(molecule.GetSubstructMatch(query)[0])
            atom.SetNumExplicitHs(atom.GetTotalNumHs() + change)
            atom.SetNoImplicit(True)
            atom.SetFormalCharge(change)
            Chem.SanitizeMol(molecule)
    return molecule


def match(molecule: Any, atoms: List[Atom]) -> Match:
    """Finds the structure's atoms in the molecule: by their names, their order, or else their bonds."""
    atoms = heavy(atoms)
    skeleton = connect(atoms)
    own = [atom for atom in molecule.GetAtoms() if atom.GetAtomicNum() > 1]
    named = {
        (atom.GetIntProp("part"), atom.GetProp("name")): atom.GetIdx() for atom in own if atom.HasProp("part")
    }
    bare = Chem.RWMol()
    for atom in molecule.GetAtoms():
        bare.AddAtom(Chem.Atom(atom.GetAtomicNum()))
    for bond in molecule.GetBonds():
        bare.AddBond(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), Chem.BondType.SINGLE)

    def length_of(bond: Any, found: Match) -> Optional[float]:
        ends = [found.get(index) for index in (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())]
        return math.dist(ends[0]["position"], ends[1]["position"]) if ends[0] and ends[1] else None

    def fits(found: Match) -> bool:
        return (
            len(found) == len(atoms)
            and -1 not in found
            and all(
                molecule.GetAtomWithIdx(index).GetSymbol() == atom["element"] for index, atom in found.items()
            )
            and all((length_of(bond, found) or 0) < 2.3 for bond in molecule.GetBonds())
        )

    def multiple_bonds(found: Match) -> float:
        bonds = molecule.GetBonds()
        return math.fsum((bond.GetBondTypeAsDouble() - 1) * (length_of(bond, found) or 2) for bond in bonds)

    by_name = {named.get((atom["part"], atom["name"]), -1): atom for atom in atoms}
    in_order = {atom.GetIdx(): other for atom, other in zip(own, atoms)}
    if fits(by_name) or (len(own) == len(atoms) and fits(in_order)):
        return by_name if fits(by_name) else in_order
    # Of the ways in which the skeleton fits, the right one has the double bonds where the bonds are short.
    candidates = [dict(zip(indices, atoms)) for indices in bare.GetSubstructMatches(skeleton, uniquify=False)]
    candidates = [found for found in candidates if fits(found)]
    if not candidates:
        raise LigandError(
            f"its atoms in the structure are not those of {Chem.MolToSmiles(Chem.RemoveHs(molecule))}"
        )
    return min(candidates, key=multiple_bonds)


def states_charges(molecule: Any) -> bool:
    """Those of a nitro group or an N-oxide say nothing of the protonation."""
    return has_pattern(molecule, "[!+0;!$([+]~[-]);!$([-]~[+])]")


def descriptions(job: Dict[str, Any]) -> Iterator[Tuple[Callable[[], Any], str, bool]]:
    """Each way to learn the molecule, what to call that, and whether it also tells the protonation."""
    text, atoms = job["description"], job["copies"][0]["atoms"]
    if job["format"]:
        molecule = from_file(text, job["format"])
        if molecule is not None:
            has_hydrogens = molecule.GetNumAtoms() > molecule.GetNumHeavyAtoms()
            yield lambda: molecule, "its file", has_hydrogens or states_charges(molecule)
        if len(heavy(atoms)) < len(atoms):
            yield lambda: from_hydrogens(atoms), "its hydrogens", True
    elif text:
        molecule = Chem.MolFromSmiles(text)
        if molecule is not None:
            yield lambda: molecule, "the SMILES", states_charges(molecule)
        yield lambda: from_components([text.upper()], heavy(atoms)), "the dictionary's " + text.upper(), False
    else:
        if len(heavy(atoms)) < len(atoms):
            yield lambda: from_hydrogens(atoms), "its hydrogens", True
        if job["codes"]:
            source = "the Chemical Component Dictionary"
            yield lambda: from_components(job["codes"], heavy(atoms)), source, False


def identify(job: Dict[str, Any]) -> Tuple[Any, str]:
    """The molecule with its hydrogens, and where it is from."""
    errors = []
    for describe, source, is_protonated in descriptions(job):
        try:
            molecule = describe()
            if len(Chem.GetMolFrags(molecule)) > 1:
                raise LigandError(f"{source} has several molecules, as of a salt")
            found = match(molecule, job["copies"][0]["atoms"])
            # A name that a docking program has made up may be the code of a larger molecule.
            names = {
                atom.GetIdx(): atom.GetProp("name") for atom in molecule.GetAtoms() if atom.HasProp("name")
            }
            is_renamed = any(names.get(index) != atom["name"] for index, atom in found.items())
            if is_renamed and len(found) < molecule.GetNumHeavyAtoms() and not job["description"]:
                raise LigandError(f"neither its atoms' names nor their number are those in {source}")
        except (LigandError, Chem.MolSanitizeException) as error:
            errors.append(str(error))
            continue
        if not is_protonated:
            molecule, source = protonate(molecule, job["ph"]), f"{source}, protonated for pH {job['ph']:g}"
        molecule = Chem.AddHs(Chem.RemoveHs(molecule))
        molecule.RemoveAllConformers()
        return molecule, source
    raise LigandError(errors[0] if errors else "RDKit cannot read what describes it")
