"""Matches the user's own structures to protein sequences, and writes them as every engine can read them.

Left to themselves, the engines differ in the mmCIF fields that they need, and drop a template without a word.
"""
import functools
import math
import operator
import sys
from pathlib import Path
from typing import Any, Dict, Iterator, List, NamedTuple, Sequence, Tuple

from prediction import Prediction
from structure_files import NAMES, Residue, read_protein_chains

SIMILAR = {(a, b) for group in "ILMV FWY KRQ DEN EQ AST HY".split() for a in group for b in group}
IDENTICAL_SCORE, SIMILAR_SCORE, OTHER_SCORE, GAP_OPENING, GAP_EXTENSION = 5, 2, -2, 12, 1

Cell = Tuple[int, int, int, Any]
score_of = operator.itemgetter(0)


class Match(NamedTuple):
    score: int
    template_chain: str
    sequence: str
    residues: Dict[int, Residue]  # by position in the sequence, from 0


def less(cell: Cell, penalty: int) -> Cell:
    return (cell[0] - penalty, cell[1], cell[2], cell[3])


@functools.lru_cache(maxsize=None)
def align(query: str, template: str) -> Tuple[int, Dict[int, int]]:
    """Smith and Waterman's local alignment: its score, and the template's position for each of the query's."""
    # A cell is a score, the pair that ends there, and the cell of the pair before. So one row is enough.
    empty: Cell = (0, -1, -1, None)
    best, row, gaps_down = empty, [empty] * len(template), [empty] * len(template)
    for i, letter in enumerate(query):
        gains = {other: SIMILAR_SCORE if (letter, other) in SIMILAR else OTHER_SCORE for other in NAMES}
        gains[letter] = 0 if letter == "X" else IDENTICAL_SCORE
        diagonal = gap_across = empty
        for j, other in enumerate(template):
            paired = (diagonal[0] + gains[other], i, j, diagonal)
            best = max(best, paired, key=score_of)
            diagonal, row[j] = row[j], max(empty, paired, gap_across, gaps_down[j], key=score_of)
            opened = less(row[j], GAP_OPENING)
            gap_across = max(less(gap_across, GAP_EXTENSION), opened, key=score_of)
            gaps_down[j] = max(less(gaps_down[j], GAP_EXTENSION), opened, key=score_of)
    pairs, cell = {}, best
    while cell[3]:
        pairs[cell[1]] = cell[2]
        cell = cell[3]
    return best[0], pairs


@functools.lru_cache(maxsize=None)
def matches_in(template: Path, sequence: str) -> List[Match]:
    """The template's chains that are more like the sequence than chance allows, the best first."""
    found = []
    for chain, residues in chains_of(template).items():
        score, pairs = align(sequence, "".join(residue.letter for residue in residues))
        by_chance = 3 * math.log(300 * len(sequence) * len(residues))
        if score >= min(by_chance, IDENTICAL_SCORE * len(sequence)):
            found.append(Match(score, chain, sequence, {at: residues[index] for at, index in pairs.items()}))
    return sorted(found, key=lambda match: -match.score)


@functools.lru_cache(maxsize=None)
def chains_of(template: Path) -> Dict[str, List[Residue]]:
    try:
        return read_protein_chains(template)
    except (OSError, EOFError, ValueError, LookupError) as error:
        sys.exit(f"error: cannot read the template {template} ({error}); give a whole PDB or mmCIF file")


def best_matches(templates: List[Path], sequence: str) -> List[Match]:
    return [match for template in templates for match in matches_in(template, sequence)[:1]]


def assign_chains(templates: List[Path], sequences: Dict[str, str]) -> Iterator[Dict[str, Match]]:
    """Gives each chain its own chain of a template, and uses the template again for those left over."""
    for template in templates:
        left = [(chain, match) for chain in sequences for match in matches_in(template, sequences[chain])]
        while left:
            assigned: Dict[str, Match] = {}
            for chain, match in sorted(left, key=lambda pair: -pair[1].score):
                is_free = all(match.template_chain != other.template_chain for other in assigned.values())
                # A copy may have fewer residues resolved, but a distant relative is no copy.
                is_copy = match.score > 0.7 * matches_in(template, match.sequence)[0].score
                if is_free and is_copy and chain not in assigned:
                    assigned[chain] = match
            yield assigned
            left = [(chain, match) for chain, match in left if chain not in assigned]


def require_matches(prediction: Prediction) -> None:
    sequences = {protein.sequence for target in prediction.targets for protein in target.proteins()}
    for template in prediction.templates:
        covered = [len(match.residues) for query in sequences for match in best_matches([template], query)]
        if not covered:
            sys.exit(f"error: no chain of the template {template} is like any of the proteins; leave it out")
        print(f"template {template.name} covers {' and '.join(map(str, sorted(covered)))} residues", flush=True)


def table(category: str, columns: str, rows: Sequence[Sequence[object]]) -> str:
    header = "".join(f"_{category}.{column}\n" for column in columns.split())
    return "loop_\n" + header + "".join(" ".join(map(str, row)) + "\n" for row in rows) + "#\n"


def mmcif_of(matches: List[Match], chains: Sequence[str]) -> str:
    """Each chain is numbered as its query. The query's residues fill the gaps, without atoms."""
    entities = list(enumerate(chains, 1))
    polymers, scheme = [], []
    atoms: List[Sequence[object]] = []
    for (entity, chain), match in zip(entities, matches):
        residues = [match.residues.get(at, Residue(letter, {})) for at, letter in enumerate(match.sequence)]
        letters = "".join(residue.letter for residue in residues)
        polymers.append((entity, "polypeptide(L)", chain, letters, letters))
        for number, residue in enumerate(residues, 1):
            name = NAMES[residue.letter]
            scheme.append((entity, number, name, "n", chain, chain, number, number, "."))
            for atom, position in residue.atoms.items():
                label = (atom[0], atom, ".", name, chain, entity, number, "?")
                atoms.append(("ATOM", len(atoms) + 1, *label, *position, 1, 0, number, name, chain, atom, 1))
    return "".join([
        "data_template\n#\n_entry.id template\n#\n_exptl.method 'THEORETICAL MODEL'\n#\n",
        # So old that no limit on the templates' dates excludes it.
        "_pdbx_audit_revision_history.revision_date 1971-01-01\n#\n",
        table("chem_comp", "id type", [(name, "'L-peptide linking'") for name in NAMES.values()]),
        table("entity", "id type", [(entity, "polymer") for entity, _ in entities]),
        table("struct_asym", "entity_id id", entities),
        table(
            "entity_poly",
            "entity_id type pdbx_strand_id pdbx_seq_one_letter_code pdbx_seq_one_letter_code_can",
            polymers,
        ),
        table("entity_poly_seq", "entity_id num mon_id hetero", [row[:4] for row in scheme]),
        table(
            "pdbx_poly_seq_scheme",
            "entity_id seq_id mon_id hetero asym_id pdb_strand_id pdb_seq_num auth_seq_num pdb_ins_code",
            scheme,
        ),
        table(
            "atom_site",
            "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_entity_id "
            "label_seq_id pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv auth_seq_id "
            "auth_comp_id auth_asym_id auth_atom_id pdbx_PDB_model_num",
            atoms,
        ),
    ])


def write_template(folder: Path, matches: List[Match], chains: Sequence[str] = "A") -> Path:
    """ColabFold needs a name of four characters, as in the PDB."""
    text = mmcif_of(matches, chains)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, 1 << 16):
        file = folder / f"{number:04x}.cif"
        if not file.exists() or file.read_text() == text:
            break
    file.write_text(text)
    return file
