"""Makes AlphaFold's searches side by side, and keeps their alignments in a cache.

An entry of the cache is v1/KE/KEY, with the alignment's own text. It is renamed into place when it is whole.
"""
import argparse
import contextlib
import fcntl
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, List, NamedTuple, Set

QUERY = "query"


class Search(NamedTuple):
    sequence: str
    command: List[str]
    databases: List[str]
    most_sequences: int
    key: str
    output: str

    def entry_in(self, cache: Path) -> Path:
        return cache / "v1" / self.key[:2] / self.key


def query_of(alignment: Path) -> str:
    """The first sequence of an alignment that is whole, without gaps."""
    with alignment.open(errors="replace") as lines:
        if lines.readline().startswith(">"):
            return lines.readline().strip()
        parts = []
        line = ""
        for line in lines:
            if line.startswith(QUERY + " "):
                parts.append(line.split()[-1].replace("-", ""))
        return "".join(parts) if line.strip() == "//" else ""


def take_from(caches: List[Path], search: Search) -> bool:
    """What is checked is the copy, so that nothing can change in between."""
    output = Path(search.output)
    output.parent.mkdir(parents=True, exist_ok=True)
    for entry in (search.entry_in(cache) for cache in caches):
        if os.access(entry, os.R_OK):
            shutil.copyfile(entry, output)
            if query_of(output) == search.sequence:
                return True
            output.unlink()
    return False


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


def run(search: Search, cpus: int, folder: Path) -> Path:
    query = folder / "query.fasta"
    query.write_text(f">{QUERY}\n{search.sequence}\n")
    hits = folder / "hits"
    if search.command[0] == "hhblits":
        options = ["-i", str(query), "-cpu", str(cpus), "-oa3m", str(hits), "-o", os.devnull]
        options += [word for database in search.databases for word in ("-d", database)]
    else:
        options = ["-o", os.devnull, "-A", str(hits), "--cpu", str(cpus), str(query), *search.databases]
    ended = subprocess.run(search.command + options, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if ended.returncode not in (0, -9) and b"maximum number of residues" in ended.stdout:
        print("a hit is as long as titin, so hhblits is given more room than AlphaFold gives it", flush=True)
        options += ["-maxres", "65535"]
        ended = subprocess.run(search.command + options, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if ended.returncode != 0 or not hits.exists() or query_of(hits) != search.sequence:
        sys.stdout.write(ended.stdout[-20000:].decode(errors="replace"))
        ending = "killed, probably for lack of memory" if ended.returncode == -9 else f"code {ended.returncode}"
        sys.exit(f"error: {search.command[0]} failed on {search.databases[0]} ({ending})")
    if not search.most_sequences:
        return hits
    with (folder / "kept").open("w") as kept:
        kept.writelines(first_sequences(hits, search.most_sequences))
    return folder / "kept"


def publish(alignment: Path, entry: Path, is_shared: bool) -> None:
    descriptor, name = tempfile.mkstemp(dir=entry.parent, prefix=".draft-")
    try:
        with open(descriptor, "wb") as draft, alignment.open("rb") as source:
            shutil.copyfileobj(source, draft)
            draft.flush()
            os.fchmod(descriptor, 0o644 if is_shared else 0o600)
            os.fsync(descriptor)
        os.replace(name, entry)
    except OSError as error:
        os.unlink(name)
        print(f"warning: the cache cannot take this alignment: {error}")


def provide(search: Search, cpus: int, caches: List[Path], is_shared: bool) -> bool:
    """Returns whether it searched. Of runs that want the same alignment, one does and the others wait."""
    entry = search.entry_in(caches[0])
    entry.parent.mkdir(parents=True, exist_ok=True)
    with entry.with_suffix(".lock").open("w") as lock:
        with contextlib.suppress(OSError):  # without locks, the worst is a search made twice
            fcntl.flock(lock, fcntl.LOCK_EX)
        if take_from(caches, search):
            return False
        start = time.monotonic()
        # A container's own temporary folder is often too small.
        with tempfile.TemporaryDirectory(dir=".", prefix=".search-") as folder:
            alignment = run(search, cpus, Path(folder))
            publish(alignment, entry, is_shared)
            alignment.replace(search.output)
    print(f"{search.output}: {time.monotonic() - start:.1f} s", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("searches", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--also", type=Path, action="append", default=[], help="a cache that is only read")
    parser.add_argument("--shared", action="store_true")
    args = parser.parse_args()
    if Path("/opt/hhsuite").is_dir():
        os.environ.setdefault("HHLIB", "/opt/hhsuite")
    os.umask(os.umask(0) | 0o022)  # others trust only what they cannot change
    for leftover in Path().glob(".search-*"):
        shutil.rmtree(leftover)

    caches = [args.cache, *args.also]
    searches = [Search(**fields) for fields in json.loads(args.searches.read_text())]
    missing = [search for search in searches if not take_from(caches, search)]
    # One search makes poor use of many CPUs, since a single thread reads the database.
    cpus = int(os.environ.get("OMP_NUM_THREADS", "1"))
    together = max(1, min(len(missing), max(min(cpus, 4), cpus // 4)))
    with ThreadPoolExecutor(together) as pool:
        made = sum(pool.map(lambda one: provide(one, -(-cpus // together), caches, args.shared), missing))
    print(f"searched {made}, and took {len(searches) - made} from the cache")


if __name__ == "__main__":
    main()
