"""Reads a PDB or mmCIF file as an engine's model: no water or hydrogens, and a chain for each ligand."""
import gzip
import itertools
import shlex
import string

from network import NAMES, Atom

KINDS = {name: kind for kind, names in NAMES.items() for name in names.values()}


def records(path):
    """The first model's atoms: chain, residue number and name, alternative, name, element and position."""
    with (gzip.open if path.endswith(".gz") else open)(path, "rt") as file:
        lines = file.read().splitlines()
    columns = [line.strip().partition(".")[2] for line in lines if line.startswith("_atom_site.")]
    for line in itertools.takewhile(lambda line: not line.startswith("ENDMDL"), lines):
        if not line.startswith(("ATOM", "HETATM")):
            continue
        if not columns:
            name, position = line[12:16].strip(), tuple(float(line[at:at + 8]) for at in (30, 38, 46))
            element = line[76:78].strip() or name.lstrip(string.digits)[0]
            yield line[21], line[22:27], line[17:20].strip(), line[16], name, element, position
            continue
        row = dict(zip(columns, shlex.split(line)))
        if row.get("pdbx_PDB_model_num", "1") == "1":
            keys = "label_asym_id auth_seq_id label_comp_id label_alt_id label_atom_id type_symbol".split()
            yield *(row[key] for key in keys), tuple(float(row[f"Cartn_{axis}"]) for axis in "xyz")


def read_model(path, wanted):
    """Its chains take the ids of the wanted ones, in order, and its ligands their names too."""
    found, kinds = {}, {name: chain.kind for chain in wanted for name in chain.residues}
    kept = (r for r in records(path) if r[2] != "HOH" and r[3] in " .A" and r[5] not in ("H", "D"))
    for (chain, number, name), group in itertools.groupby(kept, lambda record: record[:3]):
        atoms, kind = [record[4:] for record in group], kinds.get(name, KINDS.get(name, "ligand"))
        found.setdefault((kind, chain, number if kind == "ligand" else ""), []).append((name, atoms))

    unused, model = list(wanted), []
    spare_ids = (letter for letter in string.ascii_uppercase if letter not in [chain.id for chain in wanted])
    for (kind, _, _), residues in sorted(found.items(), key=lambda item: item[0][0] == "ligand"):
        alike = [chain for chain in unused if chain.kind == kind]
        if kind == "ligand":
            by_smiles = [chain for chain in alike if chain.residues[0].startswith("LIG")]
            alike = [chain for chain in alike if chain.residues == [residues[0][0]]] or by_smiles
        chain_id = unused.pop(unused.index(alike[0])).id if alike else next(spare_ids)
        for number, (name, atoms) in enumerate(residues, 1):
            name = alike[0].residues[0] if alike and kind == "ligand" else name
            model += [Atom(chain_id, kind, number, name, *atom) for atom in atoms]
    return model
