"""Writes the two alignments that an engine gets for a chain: unpaired.a3m and pairing.a3m."""
import hashlib
import itertools
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, Dict, Iterable, Iterator, List, Set

from alignments import QUERY, Row, read_alignment, with_species, without_duplicates, write_a3m
from msa_cache import Cache, clear
from own_alignment import own_hits
from searching import MOST_HITS


def hits_in(sources: List[str], sequence: str) -> Iterator[Row]:
    for source in sources:
        query, *hits = read_alignment(Path(source), MOST_HITS)
        if query.residues != sequence:
            sys.exit(f"error: {source} is the alignment of another sequence; remove it and search again")
        yield from hits


def given_columns(chain: Dict[str, Any]) -> range:
    first = chain["given"].get("first_column", 0)
    return range(first, first + len(chain["sequence"]))


def write_merged(chains: List[Dict[str, Any]], cache: Cache, scratch: Path) -> None:
    columns_by_file: Dict[str, Set[range]] = defaultdict(set)
    for chain in chains:
        if "given" in chain:
            columns_by_file[chain["given"]["file"]].add(given_columns(chain))

    for chain in chains:
        sequence, key = chain["sequence"], chain.get("key")
        unpaired: Iterable[Row] = hits_in(chain.get("unpaired", []), sequence)
        pairing: Iterable[Row] = hits_in(chain.get("pairing", []), sequence)
        if "given" in chain:
            file = chain["given"]["file"]
            unpaired, pairing = own_hits(Path(file), given_columns(chain), columns_by_file[file])
            if "pairing" in chain["given"]:
                pairing = own_hits(Path(chain["given"]["pairing"]), given_columns(chain), [])[1]
            key = None  # its pairing depends on the other chains
        query = [Row(QUERY, sequence)]
        for name, rows in (
            ("unpaired.a3m", without_duplicates(itertools.chain(query, unpaired))),
            ("pairing.a3m", itertools.chain(query, with_species(pairing))),
        ):
            output = Path(chain["folder"], name)
            own_key = hashlib.sha256(f"{key} {name}".encode()).hexdigest()
            if key and cache.take(own_key, sequence, output):
                continue
            write_a3m(scratch / name, rows)
            if key:
                cache.store(own_key, scratch / name, output)
            else:
                clear(output)
                (scratch / name).replace(output)
