"""What the stand-ins do in place of inference: each chain becomes a helix, with an atom for each residue."""
import math
import os
import time
from collections import namedtuple

CODES = "ALA CYS ASP GLU PHE GLY HIS ILE LYS LEU MET ASN PRO GLN ARG SER THR VAL TRP TYR UNK".split()
NAMES = {
    "protein": dict(zip("ACDEFGHIKLMNPQRSTVWYX", CODES)),
    "dna": {letter: "D" + letter for letter in "ACGTN"},
    "rna": {letter: letter for letter in "ACGUN"},
}
STANDARD = {name for names in NAMES.values() for name in names.values()}
IONS = {"CA", "CL", "K", "MG", "MN", "NA", "ZN"}

# A ligand has one residue.
Chain = namedtuple("Chain", "id kind residues")
Atom = namedtuple("Atom", "chain kind number residue name element position")


def load():
    print("model loaded", flush=True)


def fits_in_memory(first_sequence):
    if os.environ.get("FAIL_ON", "?") in first_sequence and not os.path.exists("mended"):
        return False
    time.sleep(float(os.environ.get("TAKE_SECONDS", 0)))
    return True


def polymer(chain_id, kind, sequence, modifications=()):
    residues = [NAMES[kind][letter] for letter in sequence]
    for position, code in modifications:
        assert 1 <= int(position) <= len(residues), f"no residue {position}"
        residues[int(position) - 1] = code
    return Chain(chain_id, kind, residues)


def check_alignment(sequence, rows):
    """The real programs take another protein's alignment, or drop it, with hardly a word."""
    assert rows[0] == sequence, "the alignment is of another sequence"
    for row in rows:
        assert sum(not letter.islower() for letter in row) == len(sequence), f"{row} has another length"


def rows_of(a3m):
    return ["".join(record.splitlines()[1:]) for record in ("\n" + a3m).split("\n>")[1:]]


def atom_names(kind, residue):
    if kind == "ligand":
        return [residue] if residue in IONS else ["C1", "C2", "N1"]
    centre = "CA" if kind == "protein" else "C1'"
    return [centre] if residue in STANDARD else ["N", centre, "C", "O"]


def helices(chains):
    atoms = []
    for c, chain in enumerate(chains):
        for i, residue in enumerate(chain.residues):
            for a, name in enumerate(atom_names(chain.kind, residue)):
                position = (2.3 * math.cos(1.745 * i) + 10 * c + 1.4 * a, 2.3 * math.sin(1.745 * i), 1.5 * i)
                element = name if chain.kind == "ligand" and residue in IONS else name[0]
                atoms.append(Atom(chain.id, chain.kind, i + 1, residue, name, element, position))
    return atoms


def tokens(atoms):
    """An atom for each row of a PAE: one for each standard residue, and all those of any other."""
    keys = ((a.chain, a.number) if a.kind != "ligand" and a.residue in STANDARD else a for a in atoms)
    return list(dict(zip(keys, atoms)).values())


def plddt(atom, best):
    return best - (atom.number - 1) % 30


def pdb(atoms, best):
    return "".join(
        f"ATOM  {serial:5}  {atom.name:3} {atom.residue} {atom.chain}{atom.number:4}    "
        + "".join(f"{coordinate:8.3f}" for coordinate in atom.position)
        + f"  1.00{plddt(atom, best):6.2f}           {atom.element}\n"
        for serial, atom in enumerate(atoms, 1)
    ) + "END\n"


def mmcif(block, columns, atoms, best):
    entities = list(dict.fromkeys(atom.chain for atom in atoms))
    lines = [f"data_{block}", "loop_", *(f"_atom_site.{column}" for column in columns.split())]
    for serial, atom in enumerate(atoms, 1):
        is_ligand = atom.kind == "ligand"
        values = {
            "group_PDB": "HETATM" if is_ligand else "ATOM",
            "id": serial,
            "type_symbol": atom.element,
            "atom_id": f'"{atom.name}"' if "'" in atom.name else atom.name,
            "alt_id": ".",
            "comp_id": atom.residue,
            "asym_id": atom.chain,
            "entity_id": entities.index(atom.chain) + 1,
            "label_seq_id": "." if is_ligand else atom.number,
            "seq_id": atom.number,
            "occupancy": 1,
            "B_iso_or_equiv": plddt(atom, best),
            "pdbx_PDB_model_num": 1,
            **{f"Cartn_{axis}": f"{coordinate:.3f}" for axis, coordinate in zip("xyz", atom.position)},
        }
        row = (values.get(name, values.get(name.partition("_")[2], "?")) for name in columns.split())
        lines.append(" ".join(map(str, row)))
    return "\n".join(lines) + "\n#\n"
