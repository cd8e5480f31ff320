"""What the methods of searching have in common."""
import os
import subprocess
import sys
from pathlib import Path
from typing import Iterator, List, NamedTuple, NoReturn, Tuple

from alignments import QUERY

# AlphaFold reads no more hits from UniProt than this.
MOST_HITS = 50_000


class Search(NamedTuple):
    sequence: str
    command: List[str]
    databases: List[str]
    key: str
    output: str
    most_sequences: int = 0  # all of them

    @property
    def is_for_pairing(self) -> bool:
        return self.command[-1] == "pairing"


# A method takes searches, a number of CPUs and an empty folder. It yields each search with its alignment.
Results = Iterator[Tuple[Search, Path]]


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


def write_query(search: Search, folder: Path) -> str:
    (folder / "query.fasta").write_text(f">{QUERY}\n{search.sequence}\n")
    return str(folder / "query.fasta")


def run(command: List[str], folder: Path = Path(), **variables: str) -> "subprocess.CompletedProcess[bytes]":
    env = {**os.environ, **variables}
    try:
        return subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except FileNotFoundError:
        sys.exit(f"error: {command[0]} is not installed here; use an image that has it, such as msa")


def fail(ended: "subprocess.CompletedProcess[bytes]", database: str) -> NoReturn:
    sys.stdout.write(ended.stdout[-20000:].decode(errors="replace"))
    # MMseqs2 runs its steps from a shell script, which only reports that one was killed.
    was_killed = ended.returncode == -9 or b"Killed\n" in ended.stdout[-1000:]
    ending = "killed, probably for lack of memory" if was_killed else f"code {ended.returncode}"
    sys.exit(f"error: {ended.args[0]} failed on {database} ({ending})")


def require_alignment(ended: "subprocess.CompletedProcess[bytes]", search: Search, hits: Path) -> None:
    if ended.returncode != 0 or not hits.exists() or query_of(hits) != search.sequence:
        fail(ended, search.databases[0])
