"""Reads, writes, merges and pairs multiple sequence alignments."""
import gzip
import itertools
import math
import re
import string
import sys
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Dict, Iterable, Iterator, List, NamedTuple, Optional

QUERY = "query"
# AlphaFold-Multimer does not pair a species with more hits than this.
MOST_PARALOGUES = 600
UNIPROT_NAME = re.compile(
    r"(tr|sp)\|([A-Z0-9]{6,10})(?:[_-]\d+)?\|([A-Z0-9]{1,10})_([A-Z0-9]{1,5})(?:_\d+)?(/\d+-\d+)?(?:[/\s]|$)"
)
HH_SUITE_ANNOTATION = re.compile(r"(ss|sa|aa)_(dssp|pred|conf)(\s|$)")
LOWER_CASE = string.ascii_lowercase.encode()
GAPS_MARKED = bytes.maketrans(b"-.", b"@@")
GAPS_RESTORED = bytes.maketrans(b"@", b"-")


class Row(NamedTuple):
    header: str
    residues: str  # as in a3m: insertions are in lower case


def match_columns(residues: str) -> str:
    return residues.encode().translate(None, LOWER_CASE).decode()


def columns_of(residues: str) -> List[str]:
    """Each match column, with the insertion that precedes it."""
    return re.findall("[a-z]*[^a-z]", residues)


def lines_of(path: Path) -> Iterator[bytes]:
    """Lines that are not blank, without a byte-order mark or the zero bytes with which MMseqs2 ends a text."""
    with path.open("rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    with gzip.open(path) if is_packed else path.open("rb") as lines:
        for line in (part for whole in lines for part in whole.split(b"\r")):
            line = line.replace(b"\xef\xbb\xbf", b"").replace(b"\0", b"").strip()
            if line:
                yield line


def residues_in(text: bytes) -> bytes:
    residues = text.translate(None, b" \t").rstrip(b"*")
    foreign = residues.translate(None, string.ascii_letters.encode() + b"-.")
    if foreign:
        raise ValueError(f"{chr(foreign[0])!r} is neither a residue nor a gap")
    return residues


class QueryColumns:
    """Turns rows that are as wide as the query's row into a3m, in which the query has no gaps."""

    def __init__(self, query: bytes) -> None:
        self.width = len(query)
        self.lower_case_bits = int.from_bytes(bytes(0x20 if c in b"-." else 0 for c in query), "big")

    def to_a3m(self, row: bytes) -> bytes:
        if len(row) != self.width:
            raise ValueError(f"a sequence has {len(row)} columns, but the first has {self.width}")
        # A loop over the columns would take minutes on a large file. One OR puts all insertions in lower case,
        # and turns the gaps among them from @ into `.
        bits = int.from_bytes(row.upper().translate(GAPS_MARKED), "big") | self.lower_case_bits
        return bits.to_bytes(self.width, "big").translate(GAPS_RESTORED, b"`")


def parse_stockholm(lines: Iterator[bytes], most: int) -> List[Row]:
    blocks: List[QueryColumns] = []
    residues: Dict[bytes, bytearray] = {}
    blocks_read: Dict[bytes, int] = defaultdict(int)
    query = None
    for line in lines:
        if line == b"//":
            if any(count != len(blocks) for count in blocks_read.values()):
                raise ValueError("a sequence is missing from one of the blocks")
            return [Row(name.decode(errors="replace"), text.decode()) for name, text in residues.items()]
        if line.startswith(b"#"):
            continue
        name, *words = line.split()
        if name not in residues and len(residues) == most:
            continue
        text = residues_in(b"".join(words))
        query = query or name
        if name == query:
            blocks.append(QueryColumns(text))
        if blocks_read[name] == len(blocks):
            raise ValueError("each block must start with the query, and name a sequence only once")
        residues.setdefault(name, bytearray()).extend(blocks[blocks_read[name]].to_a3m(text))
        blocks_read[name] += 1
    raise ValueError("it is cut short: the closing // is missing")


def fasta_records(lines: Iterable[bytes]) -> Iterator[Row]:
    header: Optional[str] = None
    parts: List[bytes] = []
    for line in itertools.chain(lines, [b">"]):
        if line.startswith(b">"):
            if header is not None and not HH_SUITE_ANNOTATION.match(header):
                yield Row(header, b"".join(map(residues_in, parts)).decode())
            header, parts = line[1:].decode(errors="replace"), []
        elif not line.startswith(b"#"):
            if header is None:
                raise ValueError("it starts with neither a header (>) nor # STOCKHOLM")
            parts.append(line)


def parse_fasta(lines: Iterable[bytes], most: int) -> List[Row]:
    """Reads a3m, a2m and aligned FASTA. Where all rows are equally wide, case means nothing."""
    rows = list(itertools.islice(fasta_records(lines), most))
    if not rows:
        return []
    query = rows[0].residues
    if query.islower() or all(len(row.residues) == len(query) for row in rows):
        layout = QueryColumns(query.encode())
        return [Row(header, layout.to_a3m(residues.encode()).decode()) for header, residues in rows]
    query = match_columns(query.replace(".", ""))
    for i, (header, residues) in enumerate(rows):
        residues = residues.replace(".", "") if i else query
        width = len(match_columns(residues))
        if width != len(query):
            raise ValueError(f"sequence {i + 1} has {width} columns, but the first has {len(query)}")
        if "-" in query:
            pairs = zip(columns_of(residues), query)
            residues = "".join(own.lower().replace("-", "") if its == "-" else own for own, its in pairs)
        rows[i] = Row(header, residues)
    return rows


def read_alignment(path: Path, most: int = sys.maxsize) -> List[Row]:
    """The first rows of a file in any format. The match columns are those where the query has a residue."""
    try:
        lines = lines_of(path)
        first = next(lines, b"#")
        if first.startswith(b"# STOCKHOLM"):
            rows = parse_stockholm(lines, most)
        else:
            rows = parse_fasta(itertools.chain([first], lines), most)
        if not rows or not rows[0].residues:
            raise ValueError("it holds no sequence")
        return rows
    except (ValueError, OSError, EOFError, zlib.error) as error:
        sys.exit(f"error: cannot read the alignment {path}: {error}")


def write_a3m(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f">{row.header}\n{row.residues}\n" for row in rows)


def write_stockholm(path: Path, rows: List[Row]) -> None:
    """AlphaFold 2 joins rows of the same name, and its template search needs the reference line."""
    widths = [1] * len(rows[0].residues)
    for row in rows:
        inserted = 0
        for insertion in re.finditer("[a-z]+(?=[A-Z-])", row.residues):
            column = insertion.start() - inserted
            widths[column] = max(widths[column], len(insertion[0]) + 1)
            inserted += len(insertion[0])
    names: Dict[str, Row] = {}
    for number, row in enumerate(rows):
        name = "".join(row.header.split()[:1]).lstrip("#/") or "hit"
        while name in names:
            name += f"/{number}"
        names[name] = row
    margin = max(map(len, [*names, "#=GC RF"]))
    with path.open("w", encoding="utf-8") as file:
        file.write("# STOCKHOLM 1.0\n\n")
        for name, row in names.items():
            text = "".join(map(str.rjust, columns_of(row.residues), widths, itertools.repeat("-")))
            file.write(f"{name:{margin}} {text}\n")
        file.write(f"{'#=GC RF':{margin}} {''.join('x'.rjust(width, '.') for width in widths)}\n//\n")


def without_duplicates(rows: Iterable[Row]) -> Iterator[Row]:
    """As in AlphaFold, rows that differ only in their insertions are duplicates. Empty rows are dropped too."""
    seen = set()
    for row in rows:
        columns = match_columns(row.residues)
        if columns not in seen and columns.strip("-"):
            seen.add(columns)
            yield row


def with_species(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that name a species, with headers cut down to the six fields on which OpenFold3 insists."""
    for header, residues in rows:
        name = UNIPROT_NAME.match(header)
        if name:
            span = name[5] or f"/1-{len(residues) - residues.count('-')}"
            yield Row(f"{name[1]}|{name[2]}|{name[3]}_{name[4]}{span}", residues)


def labelled(row: Row, species: int) -> Row:
    """Gives a row a UniProt header whose species is a number, such as a taxon's, in five digits of base 36.

    The first digit stays below 9, so no such code is one of UniProt's, which start with 9 or a letter.
    """
    if not 0 <= species < 9 * 36**4:
        raise ValueError(f"the taxon {species} is too large for a species code")
    code = "".join((string.digits + string.ascii_uppercase)[species // 36**i % 36] for i in range(4, -1, -1))
    known = re.match(r"(?:UniRef\d+_|tr\||sp\|)?([A-Z0-9]{6,10})\b", row.header)
    accession = known[1] if known else "UNKNOWN"
    return Row(f"tr|{accession}|{accession}_{code}", row.residues)


def labelled_as_paired(row: Row, number: int, checksum: int) -> Row:
    """For rows that are already paired: each row number is a species of its own.

    These codes lie above those of NCBI's taxa. The checksum of the alignment that the rows come from
    shifts them, so that the rows of two unrelated alignments do not pair.
    """
    return labelled(row, 4 * 36**4 + (checksum + number) % (5 * 36**4))


def paired_rows(folders: List[Path]) -> List[List[Optional[Row]]]:
    """Pairs as AlphaFold-Multimer does: within a species, the chains' hits in order of identity to the query.

    The queries come first, then the rows with the most chains, and among those the rows with the best hits.
    """
    chains = [read_alignment(folder / "pairing.a3m") for folder in folders]
    hits: Dict[str, List[List[int]]] = defaultdict(lambda: [[] for _ in chains])
    for chain, rows in enumerate(chains):
        identities = [sum(map(str.__eq__, match_columns(row.residues), rows[0].residues)) for row in rows]
        for index in sorted(range(1, len(rows)), key=lambda i: -identities[i]):
            name = UNIPROT_NAME.match(rows[index].header)
            if name:
                hits[name[4]][chain].append(index)
    pairs: List[List[int]] = []  # 0 stands for no hit
    for by_chain in hits.values():
        counts = [len(indices) for indices in by_chain if indices]
        if len(counts) > 1 and max(counts) <= MOST_PARALOGUES:
            pairs += [[indices[rank] if indices else 0 for indices in by_chain] for rank in range(min(counts))]
    pairs.sort(key=lambda pair: (pair.count(0), math.prod(filter(None, pair))))
    queries: List[Optional[Row]] = [rows[0] for rows in chains]
    return [queries] + [[rows[i] if i else None for rows, i in zip(chains, pair)] for pair in pairs]
