"""Searches with MMseqs2, with the steps and settings of ColabFold's colabfold_search."""
import os
import sys
from pathlib import Path
from typing import Dict, List, NamedTuple, Tuple

from alignments import QUERY, Row, labelled, read_alignment, write_a3m
from searching import MOST_HITS, Results, Search, fail, run

# ColabFold aims at a sensitivity of 8 with --k-score, but quotes its value so that MMseqs2 ignores it.
SEARCH = "--num-iterations 3 -a -e 0.1 --max-seqs 10000 -s 8"
EXPAND = "--expansion-mode 0 -e inf"
ALIGN = "-a -e 10 --max-accept 100000 --alt-ali 10"
ALIGN_FOR_PAIRING = "-a -e 0.001 --max-accept 1000000"
FILTER_BY_SCORE = "--qid 0 --qsc 0.8 --diff 0 --max-seq-id 1.0 --filter-min-enable 100"
FILTER_BY_DIVERSITY = (
    "--filter-msa 1 --filter-min-enable 1000 --diff 3000 "
    "--qid 0.0,0.2,0.4,0.6,0.8,1.0 --qsc 0 --max-seq-id 0.95"
)
PADDED_FOR_GPUS = 8 << 16  # a flag in the .dbtype file
KMERS, CLUSTERS = 9, 24  # the numbers of two parts of an index


class Database(NamedTuple):
    """Runs MMseqs2 on one database. The queries and all results are in the folder, under short names."""

    prefix: str
    cpus: int
    folder: Path

    def has(self, suffix: str) -> bool:
        return os.path.exists(self.prefix + suffix)

    def index_has(self, part: int) -> bool:
        return self.has(".idx.index") and f"\n{part}\t" in Path(self.prefix + ".idx.index").read_text()

    @property
    def is_clustered(self) -> bool:
        """Either file counts, so that a copy that lacks the other fails rather than goes unexpanded."""
        return self.has("_seq.dbtype") or self.has("_aln.dbtype") or self.index_has(CLUSTERS)

    def part(self, suffix: str) -> str:
        """An index holds all parts. A database that is not clustered has only one."""
        if self.has(".idx.dbtype"):
            return self.prefix + ".idx"
        return self.prefix + suffix if self.is_clustered else self.prefix

    def run(self, line: str, **variables: str) -> None:
        """DATABASE, MEMBERS and CLUSTERS stand for paths, which may hold spaces."""
        paths = {"DATABASE": self.prefix, "MEMBERS": self.part("_seq"), "CLUSTERS": self.part("_aln")}
        words = [paths.get(word, word) for word in line.split()]
        if paths.keys() & line.split():
            # Mode 2 maps an index, where the default would read all of it again in each step.
            words += ["--threads", str(self.cpus), "--db-load-mode", "2" if self.has(".idx.dbtype") else "0"]
        ended = run(["mmseqs", *words], self.folder, **variables)
        if ended.returncode != 0:
            fail(ended, self.prefix)

    def require_readable(self) -> None:
        """A release that knows nothing of padding would take a padded database for an ordinary one."""
        if not self.has(".dbtype"):
            sys.exit(f"error: {self.prefix} is no MMseqs2 database: {self.prefix}.dbtype is missing")
        is_padded = int.from_bytes(Path(self.prefix + ".dbtype").read_bytes(), "little") & PADDED_FOR_GPUS
        if is_padded and run(["mmseqs", "makepaddedseqdb", "-h"]).returncode != 0:
            sys.exit(
                f"error: {self.prefix} is padded for GPUs, which needs MMseqs2 16 or later; use the image "
                "msa@testing, or set up ColabFold's databases with FAST_PREBUILT_DATABASES=0"
            )

    def search(self, queries: str, name: str) -> None:
        """Leaves NAME.hits and NAME.profiles."""
        self.require_readable()
        # An index that was made for GPUs has no k-mers, so the search has to do without it.
        variables = {} if self.index_has(KMERS) else {"MMSEQS_IGNORE_INDEX": "1"}
        self.run(f"search {queries} DATABASE {name}.hits {name}.tmp {SEARCH}", **variables)
        self.run(f"mvdb {name}.tmp/latest/profile_1 {name}.profiles")
        self.run(f"lndb queries_h {name}.profiles_h")

    def expand(self, queries: str, hits: str, options: str) -> str:
        """Replaces each hit, which stands for a cluster, with the cluster's members."""
        if not self.is_clustered:
            return hits
        self.run(f"expandaln {queries} MEMBERS {hits} CLUSTERS {hits}.members {EXPAND} {options}")
        return f"{hits}.members"

    def unpack(self, name: str) -> Path:
        self.run(f"unpackdb {name} {name}.files --unpack-name-mode 0")
        return self.folder / f"{name}.files"

    def filtered_alignments(self, profiles: str, hits: str) -> Path:
        """A folder with a file for each query's number."""
        self.run(f"align {profiles} MEMBERS {hits} {hits}.aligned {ALIGN}")
        self.run(f"filterresult queries MEMBERS {hits}.aligned {hits}.kept {FILTER_BY_SCORE}")
        self.run(f"result2msa queries MEMBERS {hits}.kept {hits}.a3m --msa-format-mode 6 {FILTER_BY_DIVERSITY}")
        return self.unpack(f"{hits}.a3m")


def hits_in(alignment: Path, sequence: str) -> List[Row]:
    """MMseqs2 rewrites rare residues in the query, so only the query's length is checked."""
    query, *hits = read_alignment(alignment)
    if len(query.residues) != len(sequence):
        sys.exit(f"error: MMseqs2 aligned {len(query.residues)} residues of a query that has {len(sequence)}")
    return hits


def unpaired_hits(first: Database, others: List[str], name: str) -> List[Path]:
    hits = first.expand("queries", name, "--expand-filter-clusters 1 --max-seq-id 0.95")
    folders = [first.filtered_alignments("first.profiles", hits)]
    for number, prefix in enumerate(others):
        other, result = first._replace(prefix=prefix), f"{name}-{number}"
        other.run(f"createsubdb {name}.numbers first.profiles {result}.queries")
        other.search(f"{result}.queries", result)
        hits = other.expand(f"{result}.queries", f"{result}.hits", "")
        folders.append(other.filtered_alignments(f"{result}.profiles", hits))
    return folders


def hits_with_taxa(database: Database, name: str) -> List[Path]:
    """Nothing is filtered, since a hit that adds no diversity may still be its species' only one."""
    hits = database.expand("queries", name, "--expand-filter-clusters 0 --max-seq-id 0.95")
    database.run(f"align first.profiles MEMBERS {hits} {name}.aligned {ALIGN_FOR_PAIRING}")
    database.run(f"filterdb {name}.aligned {name}.kept --extract-lines {MOST_HITS} --threads 1")
    database.run(f"result2msa queries MEMBERS {name}.kept {name}.a3m --msa-format-mode 5")
    database.run(f"convertalis queries DATABASE {name}.kept {name}.taxa --format-output taxid --db-output 1")
    return [database.unpack(f"{name}.a3m"), database.unpack(f"{name}.taxa")]


def labelled_by_taxon(hits: List[Row], table: Path) -> List[Row]:
    taxa = [int(word) for word in table.read_text().replace("\0", "").split()]
    if len(taxa) != len(hits):
        sys.exit(f"error: MMseqs2 gave {len(taxa)} taxa for {len(hits)} hits")
    # 0 stands for an unknown taxon, and 1 for the root of the tree.
    return [labelled(hit, taxon) for hit, taxon in zip(hits, taxa) if taxon > 1]


def search_with_mmseqs(searches: List[Search], cpus: int, folder: Path) -> Results:
    """All searches start in the same database, which is searched once for all their sequences."""
    first = Database(searches[0].databases[0], cpus, folder)

    def result(search: Search, hits: List[Row]) -> Tuple[Search, Path]:
        write_a3m(folder / "result", [Row(QUERY, search.sequence), *hits][: search.most_sequences or None])
        return search, folder / "result"

    kinds: Dict[Tuple[str, ...], List[Search]] = {}
    for search in searches:
        if search.is_for_pairing and first.has(".dbtype") and not first.has("_mapping"):
            yield result(search, [])
        else:
            kinds.setdefault((*search.command, *search.databases), []).append(search)
    if not kinds:
        return
    sequences = dict.fromkeys(search.sequence for alike in kinds.values() for search in alike)
    numbers = {sequence: str(number) for number, sequence in enumerate(sequences)}
    write_a3m(folder / "queries.fasta", (Row(number, sequence) for sequence, number in numbers.items()))
    first.run("createdb queries.fasta queries --shuffle 0 --dbtype 1")
    first.search("queries", "first")

    for kind, alike in enumerate(kinds.values()):
        name = f"kind{kind}"
        wanted = sorted({numbers[search.sequence] for search in alike}, key=int)
        (folder / f"{name}.numbers").write_text("".join(number + "\n" for number in wanted))
        first.run(f"createsubdb {name}.numbers first.hits {name}")
        if alike[0].is_for_pairing:
            alignments, taxa = hits_with_taxa(first, name)
            for search in alike:
                hits = hits_in(alignments / numbers[search.sequence], search.sequence)
                yield result(search, labelled_by_taxon(hits, taxa / numbers[search.sequence]))
        else:
            folders = unpaired_hits(first, alike[0].databases[1:], name)
            for search in alike:
                files = [each / numbers[search.sequence] for each in folders]
                yield result(search, [hit for file in files for hit in hits_in(file, search.sequence)])
