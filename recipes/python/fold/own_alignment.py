"""Cuts a chain's alignments out of an alignment that the user has given."""
import itertools
import re
import string
import sys
import zlib
from pathlib import Path
from typing import Iterable, List, Tuple

from alignments import Row, columns_of, labelled_as_paired, lines_of, match_columns, read_alignment


def declared_chains(path: Path) -> List[range]:
    """The columns of each chain, if the file starts with ColabFold's line of lengths and copies."""
    lengths = re.match(rb"#(\d+(?:,\d+)+)\s", next(lines_of(path), b""))
    ends = list(itertools.accumulate(map(int, lengths[1].split(b",")))) if lengths else []
    return [range(start, end) for start, end in zip([0, *ends], ends)]


def own_hits(path: Path, columns: range, chains: Iterable[range]) -> Tuple[List[Row], List[Row]]:
    """The hits in these columns, and the same hits with headers for pairing.

    `chains` are the columns of all the chains that are taken from this file. A row that has residues of
    another chain too stays paired with it. Other rows keep their headers, which may name a species.
    """
    query, *rows = read_alignment(path)
    if columns.stop > len(query.residues):
        sys.exit(f"error: {path} has {len(query.residues)} columns, but a chain ends at column {columns.stop}")
    others = [
        chain
        for chain in {*chains, *declared_chains(path)}
        if chain.stop <= columns.start or chain.start >= columns.stop
    ]
    checksum = 0
    for row in rows:
        checksum = zlib.crc32(row.residues.encode(), checksum)
    hits, for_pairing = [], []
    for number, row in enumerate(rows):
        residues = "".join(columns_of(row.residues)[columns.start:columns.stop])
        if columns.start:  # an insertion between two chains belongs to neither
            residues = residues.lstrip(string.ascii_lowercase)
        if match_columns(residues).strip("-"):
            hit, whole = Row(row.header, residues), match_columns(row.residues)
            is_paired = any(whole[chain.start:chain.stop].strip("-") for chain in others)
            hits.append(hit)
            for_pairing.append(labelled_as_paired(hit, number, checksum) if is_paired else hit)
    return hits, for_pairing
