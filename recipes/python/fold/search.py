"""Makes the searches that the cache does not have, and then each chain's merged alignments."""
import argparse
import contextlib
import json
import os
import re
import resource
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Dict, Iterator, List, Tuple

from hh_suite import find_hh_suite, search_with_hhblits
from hmmer import search_with_jackhmmer
from merging import write_merged
from mmseqs import search_with_mmseqs
from msa_cache import Cache
from msa_server import search_on_server
from searching import Search, run

METHODS = {"hhblits": search_with_hhblits, "mmseqs": search_with_mmseqs, "server": search_on_server}
VERSIONS = {
    "hhblits": ("HHblits", "-h", r"HHblits (\d[^\s:]*)"),
    "jackhmmer": ("HMMER", "-h", r"HMMER (\d\S*)"),
    "mmseqs": ("MMseqs2", "version", r"^(\S+)$"),
}


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """It is in the run folder, since a container's own temporary folder is often too small."""
    with tempfile.TemporaryDirectory(dir=".", prefix=".search-") as folder:
        yield Path(folder)


def not_cached(searches: List[Search], cache: Cache) -> List[Search]:
    return [search for search in searches if not cache.take(search.key, search.sequence, Path(search.output))]


def provide(searches: List[Search], cpus: int, cache: Cache) -> int:
    """Makes searches of one method together, and returns how many it made.

    Of runs that want the same alignment, one searches and the others wait. A run first makes the searches
    that nobody else is making, and it waits only while it holds no lock, so runs cannot deadlock.
    """
    method = METHODS.get(searches[0].command[0], search_with_jackhmmer)
    most_locks = resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2
    made = 0
    waits = False
    while searches:
        with contextlib.ExitStack() as locks:
            mine: List[Search] = []
            later: List[Search] = []
            for search in searches:
                is_mine = len(mine) < most_locks and cache.lock(search.key, locks, waits and not mine)
                (mine if is_mine else later).append(search)
            searches, waits = later, not mine
            missing = not_cached(mine, cache)
            if missing:
                start = time.monotonic()
                for search, alignment in method(missing, cpus, locks.enter_context(scratch_folder())):
                    cache.store(search.key, alignment, Path(search.output))
                    print(f"{search.output}: {time.monotonic() - start:.1f} s", flush=True)
                    made += 1
    return made


def provide_all(searches: List[Search], cpus: int, cache: Cache) -> int:
    singles: List[Search] = []
    batches: Dict[Tuple[str, ...], List[Search]] = {}
    for search in searches:
        if search.command[0] == "mmseqs":
            batches.setdefault(("mmseqs", search.databases[0]), []).append(search)
        elif search.command[0] == "server":
            batches.setdefault(tuple(search.command), []).append(search)
        else:
            singles.append(search)
    made = sum(provide(batch, cpus, cache) for batch in batches.values())
    # One search by HMMER or HH-suite makes poor use of many CPUs, since a single thread reads the database.
    together = max(1, min(len(singles), max(min(cpus, 4), cpus // 4)))
    with ThreadPoolExecutor(together) as pool:
        return made + sum(pool.map(lambda one: provide([one], -(-cpus // together), cache), singles))


def print_versions(searches: List[Search]) -> None:
    """For the run's methods paragraph."""
    for program in sorted({search.command[0] for search in searches} & VERSIONS.keys()):
        name, option, pattern = VERSIONS[program]
        found = re.search(pattern, run([program, option]).stdout.decode(errors="replace"))
        if found:
            print(f"version of {name}: {found[1]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("searches", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--also", type=Path, action="append", default=[], help="a cache that is only read")
    parser.add_argument("--shared", action="store_true")
    parser.add_argument("--link", action="store_true", help="make the outputs links to the cache's entries")
    args = parser.parse_args()
    find_hh_suite()
    os.umask(os.umask(0) | 0o022)  # others trust only what they cannot change
    # Each search of a batch holds a lock, which is an open file.
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65536), most_files))
    for leftover in Path().glob(".search-*"):
        shutil.rmtree(leftover)

    cache = Cache(args.cache, args.also, args.shared, args.link)
    request = json.loads(args.searches.read_bytes())
    searches = [Search(**fields) for fields in request["searches"]]
    missing = not_cached(searches, cache)
    print_versions(missing)
    made = provide_all(missing, int(os.environ.get("OMP_NUM_THREADS", "1")), cache)
    with scratch_folder() as scratch:
        write_merged(request.get("alignments", []), cache, scratch)
    print(f"searched {made}, and took {len(searches) - made} from the cache")


if __name__ == "__main__":
    main()
