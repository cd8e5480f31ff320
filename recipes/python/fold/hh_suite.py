"""Finds HH-suite, and searches with its hhblits."""
import os
from pathlib import Path
from typing import List

from searching import Results, Search, require_alignment, run, write_query


def find_hh_suite() -> None:
    """Sets PATH and HHLIB for images that have HH-suite in /opt but not on their PATH."""
    for folder in ("/opt/hhsuite", "/opt/hh-suite"):
        if os.path.isdir(folder):
            os.environ.setdefault("HHLIB", folder)
            os.environ["PATH"] = f"{os.environ.get('PATH', os.defpath)}:{folder}/bin"


def search_with_hhblits(searches: List[Search], cpus: int, folder: Path) -> Results:
    for search in searches:
        hits = folder / "hits"
        options = ["-i", write_query(search, folder), "-cpu", str(cpus), "-oa3m", str(hits), "-o", os.devnull]
        options += [word for database in search.databases for word in ("-d", database)]
        ended = run(search.command + options)
        if ended.returncode not in (0, -9) and b"maximum number of residues" in ended.stdout:
            note = "a hit is as long as titin, so hhblits is given more room than AlphaFold gives it"
            print(note, flush=True)
            ended = run(search.command + options + ["-maxres", "65535"])
        require_alignment(ended, search, hits)
        yield search, hits
