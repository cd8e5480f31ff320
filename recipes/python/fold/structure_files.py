"""Reads the protein chains of a PDB or mmCIF file. The engines' images have no library for that in common."""
import gzip
import itertools
import re
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Tuple

CODES = "ALA CYS ASP GLU PHE GLY HIS ILE LYS LEU MET ASN PRO GLN ARG SER THR VAL TRP TYR UNK".split()
NAMES = dict(zip("ACDEFGHIKLMNPQRSTVWYX", CODES))
LETTERS = {code: letter for letter, code in NAMES.items()}
# Selenomethionine, and the force fields' names for protonation states.
SYNONYMS = {"MSE": "MET", "CYX": "CYS", "CYM": "CYS", "ASH": "ASP", "GLH": "GLU", "LYN": "LYS"}
SYNONYMS.update(dict.fromkeys("HID HIE HIP HSD HSE HSP".split(), "HIS"))
CIF_VALUE = re.compile(r"""'(.*?)'(?=\s|$)|"(.*?)"(?=\s|$)|(\S+)""")

Position = Tuple[float, ...]


class Atom(NamedTuple):
    chain: str
    residue_id: str
    residue_name: str
    name: str
    position: Position


class Residue(NamedTuple):
    letter: str
    atoms: Dict[str, Position]


def pdb_atoms(lines: List[str]) -> Iterator[Atom]:
    chain_breaks = 0
    for line in itertools.takewhile(lambda line: not line.startswith("ENDMDL"), lines):
        if line.startswith(("ATOM", "HETATM")):
            chain = line[21].strip() or str(chain_breaks)
            position = tuple(float(line[start:start + 8]) for start in (30, 38, 46))
            yield Atom(chain, line[22:27], line[17:20].strip(), line[12:16].strip(), position)
        chain_breaks += line.startswith("TER")


def mmcif_atoms(lines: List[str]) -> Iterator[Atom]:
    header = [index for index, line in enumerate(lines) if line.startswith("_atom_site.")]
    columns = [lines[index].strip().partition(".")[2] for index in header]
    table = itertools.takewhile(lambda line: not line.startswith(("_", "loop_")), lines[header[-1] + 1:])
    values = ("".join(groups) for line in table if line[:1] != "#" for groups in CIF_VALUE.findall(line))
    rows = (dict(zip(columns, row)) for row in zip(*[values] * len(columns)))
    for _, first_model in itertools.groupby(rows, lambda row: row.get("pdbx_PDB_model_num")):
        for row in first_model:
            residue_id = str([row.get(key) for key in ("label_seq_id", "auth_seq_id", "pdbx_PDB_ins_code")])
            position = tuple(float(row[f"Cartn_{axis}"]) for axis in "xyz")
            chain = row.get("auth_asym_id") or row["label_asym_id"]
            yield Atom(chain, residue_id, row["label_comp_id"], row["label_atom_id"], position)
        return


def read_protein_chains(path: Path) -> Dict[str, List[Residue]]:
    """Of the first model, with the first of any alternative locations. Other modified residues are left out."""
    content = path.read_bytes()
    lines = (gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content).decode("latin-1").splitlines()
    is_mmcif = any(line.startswith("_atom_site.") for line in lines)
    chains: Dict[str, List[Residue]] = {}
    all_atoms = mmcif_atoms(lines) if is_mmcif else pdb_atoms(lines)
    for (chain, _), group in itertools.groupby(all_atoms, lambda atom: (atom.chain, atom.residue_id)):
        atoms = list(group)
        name = atoms[0].residue_name
        positions: Dict[str, Position] = {}
        for atom in atoms:
            if atom.residue_name == name and re.fullmatch("[CNOS][A-Z0-9]*", atom.name):
                positions.setdefault("SD" if atom.name == "SE" else atom.name, atom.position)
        letter = LETTERS.get(SYNONYMS.get(name, name))
        if letter and "CA" in positions:
            chains.setdefault(chain, []).append(Residue(letter, positions))
    return chains
