"""Searches with HMMER's jackhmmer."""
import os
from pathlib import Path
from typing import Iterator, List, Set

from searching import Results, Search, require_alignment, run, write_query


def first_sequences(alignment: Path, count: int) -> Iterator[str]:
    """What AlphaFold keeps of a Stockholm file: of all markup, only descriptions and the reference."""
    names: Set[str] = set()
    with alignment.open() as lines:
        for line in lines:
            if len(names) == count:
                break
            if line.strip() and not line.startswith(("#", "//")):
                names.add(line.split()[0])
        lines.seek(0)
        for line in lines:
            words = line.split(maxsplit=2)
            if not words or line.startswith(("//", "# STOCKHOLM", "#=GC RF")):
                yield line
            elif words[1 if words[0] == "#=GS" else 0] in names:
                yield line


def search_with_jackhmmer(searches: List[Search], cpus: int, folder: Path) -> Results:
    for search in searches:
        hits = folder / "hits"
        options = ["-o", os.devnull, "-A", str(hits), "--cpu", str(cpus), write_query(search, folder)]
        require_alignment(run(search.command + options + search.databases), search, hits)
        if search.most_sequences:
            with (folder / "kept").open("w") as kept:
                kept.writelines(first_sequences(hits, search.most_sequences))
            hits = folder / "kept"
        yield search, hits
