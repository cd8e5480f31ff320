"""Searches on a server that the user has named, and that speaks the protocol of ColabFold's MSA server."""
import http.client
import io
import json
import re
import sys
import tarfile
import time
import urllib.error
import urllib.parse
import urllib.request
import zlib
from pathlib import Path
from typing import Dict, List, NoReturn, Optional

from alignments import QUERY, Row, labelled, parse_fasta, write_a3m
from searching import MOST_HITS, Results, Search

# The server ends a job after an hour, and ColabFold allows 150 seconds for a sequence.
SEQUENCES_IN_A_TICKET = 10
SECONDS_FOR_A_TICKET = 4 * 3600.0
FIRST_PAUSE, LONGEST_PAUSE = 0.25, 10.0
MOST_ATTEMPTS = 6
FIRST_NUMBER = 101
# The server's own pairing needs a whole complex and names no species. These hits come with their taxa
# instead, so that each sequence is searched once whatever its partners are.
PAIRING_MODE = "nofilter-notemplates-taxonomy"
PAIRING_E_VALUE = 0.001
UNIREF, ENVIRONMENTAL, TAXA = "uniref.a3m", "bfd.mgnify30.metaeuk30.smag30.a3m", "uniref_tax.tsv"


class Ticket:
    """One job on the server."""

    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        self.deadline = time.monotonic() + SECONDS_FOR_A_TICKET
        self.next_pause = FIRST_PAUSE

    def fail(self, what: str) -> NoReturn:
        sys.exit(f"error: the MSA server {self.url} {what}")

    def pause(self) -> None:
        time.sleep(self.next_pause)
        self.next_pause = min(2 * self.next_pause, LONGEST_PAUSE)

    def request(self, path: str, form: Optional[Dict[str, str]] = None) -> bytes:
        data = urllib.parse.urlencode(form).encode() if form else None
        request = urllib.request.Request(f"{self.url}/{path}", data, {"User-Agent": "molrun"})
        for _ in range(MOST_ATTEMPTS):
            try:
                with urllib.request.urlopen(request, timeout=60) as answer:
                    return bytes(answer.read())
            except urllib.error.HTTPError as error:
                if error.code == 429 and not path.startswith("result"):
                    return b'{"status": "RATELIMIT"}'
                trouble = str(error)
                if error.code < 500 and error.code != 429:
                    self.fail(f"refused /{path} ({trouble}); check its address")
            except (OSError, http.client.HTTPException) as error:
                trouble = str(error)
            self.pause()
        self.fail(f"does not answer ({trouble}); check its address and the network")

    def wait(self, form: Dict[str, str]) -> str:
        """Submits the job until the server takes it. Returns its id when it is complete."""
        job = said = ""
        while time.monotonic() < self.deadline:
            text = self.request(f"ticket/{job}") if job else self.request("ticket/msa", form)
            try:
                answer = json.loads(text)
                status = answer["status"]
                if status in ("PENDING", "RUNNING", "COMPLETE"):
                    job = urllib.parse.quote(answer["id"], safe="=")
            except (ValueError, KeyError, TypeError):
                self.fail(f"did not answer with a ticket, but with {text[:80]!r}; check its address")
            if status == "COMPLETE":
                return job
            if status not in ("PENDING", "RUNNING", "RATELIMIT", "UNKNOWN"):
                self.fail(f"answered {status}; try again later, or search local databases")
            if status == "UNKNOWN":  # the server has lost the job
                job = ""
            if status != said:
                print(f"the MSA server says {status}", flush=True)
                said = status
            self.pause()
        self.fail(f"has not finished in {SECONDS_FOR_A_TICKET / 3600:g} hours; resume the run to wait longer")

    def files(self, sequences: List[str], mode: str) -> Dict[str, bytes]:
        fasta = "".join(f">{number}\n{sequence}\n" for number, sequence in enumerate(sequences, FIRST_NUMBER))
        packed = self.request("result/download/" + self.wait({"q": fasta, "mode": mode}))
        try:
            with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
                files = ((member.name, archive.extractfile(member)) for member in archive if member.isfile())
                return {name: file.read() for name, file in files if file}
        except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
            self.fail(f"sent a damaged result ({error}); try again")

    def hits(self, text: bytes, number: int, sequence: str) -> List[Row]:
        """The text has the queries' alignments in any order, each closed by a zero byte."""
        for alignment in text.split(b"\0"):
            if alignment.startswith(b">%d\n" % number):
                try:
                    query, *hits = parse_fasta(alignment.splitlines(), sys.maxsize)
                except ValueError as error:
                    self.fail(f"sent a damaged alignment ({error}); try again")
                # MMseqs2 rewrites rare residues in the query.
                if re.fullmatch(re.sub("[BJOUZ]", ".", sequence), query.residues):
                    return hits
        self.fail(f"sent no alignment of the sequence that starts with {sequence[:20]}; try again")


def labelled_by_taxon(hits: List[Row], table: bytes) -> List[Row]:
    taxa = {name.decode(): int(taxon) for taxon, name in re.findall(rb"(?m)^(\d+)\t(\S+)", table)}
    rows = []
    for hit in hits:
        name, _score, _identity, e_value, *_ = hit.header.split("\t")
        taxon = taxa.pop(name, 0)  # so that a sequence which aligns in several places counts once
        if taxon > 1 and float(e_value) <= PAIRING_E_VALUE:
            rows.append(labelled(hit, taxon))
    return rows[:MOST_HITS]


def search_on_server(searches: List[Search], cpus: int, folder: Path) -> Results:
    """All searches have the same command."""
    for start in range(0, len(searches), SEQUENCES_IN_A_TICKET):
        batch = searches[start:start + SEQUENCES_IN_A_TICKET]
        ticket = Ticket(batch[0].command[1])
        mode = PAIRING_MODE if batch[0].is_for_pairing else "env"
        files = ticket.files([search.sequence for search in batch], mode)
        for number, search in enumerate(batch, FIRST_NUMBER):
            hits = ticket.hits(files.get(UNIREF, b""), number, search.sequence)
            if not search.is_for_pairing:
                hits += ticket.hits(files.get(ENVIRONMENTAL, b""), number, search.sequence)
            elif TAXA in files:
                hits = labelled_by_taxon(hits, files[TAXA])
            else:
                print("warning: the MSA server names no species, so the chains' hits are not paired")
                hits = []
            write_a3m(folder / "result", [Row(QUERY, search.sequence), *hits][: search.most_sequences or None])
            yield search, folder / "result"
