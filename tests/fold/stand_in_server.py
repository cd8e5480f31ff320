"""A stand-in for ColabFold's MSA server (MMseqs2-App), on loopback. As a program, it prints its address.

Each query gets three hits in UniRef, from taxa 1001 to 1003, and one environmental hit. A hit is the query
with one residue replaced by a gap.
"""
import base64
import hashlib
import io
import json
import tarfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs


def alignment(number, sequence, names, first_gap):
    text = f">{number}\n{sequence}\n"
    for gap, name in enumerate(names, first_gap):
        last = len(sequence) - 1
        text += f">{name}\t90\t0.950\t1.000E-20\t0\t{last}\t{last + 1}\t0\t{last - 1}\t{last}\n"
        text += f"{sequence[:gap]}-{sequence[gap + 1:]}\n"
    return text + "\0"


def result_files(fasta, modes):
    uniref = environmental = taxa = ""
    # The real server shuffles the queries.
    for record in reversed(fasta.split(">")[1:]):
        number, sequence = record.split()
        names = [f"UniRef100_A0A{number}000{i}" for i in (1, 2, 3)]
        uniref += alignment(number, sequence, names, 1)
        environmental += alignment(number, sequence, [f"SRR{number}_1"], 4)
        taxa += "".join(f"{taxon}\t{name}\td_Bacteria\n" for taxon, name in enumerate(names, 1001))
    files = {"uniref.a3m": uniref}
    if "env" in modes:
        files["bfd.mgnify30.metaeuk30.smag30.a3m"] = environmental
    if "taxonomy" in modes:
        files["uniref_tax.tsv"] = taxa
    return files


class Handler(BaseHTTPRequestHandler):
    def answer(self, body, code=200):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(code)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if self.path != "/ticket/msa":
            return self.answer(b"404 page not found", 404)
        if self.server.refusals:
            return self.answer(*self.server.refusals.pop(0))
        fasta, mode = form["q"][0], form["mode"][0]
        job = base64.urlsafe_b64encode(hashlib.sha224((fasta + mode).encode()).digest()).decode().rstrip("=")
        self.server.jobs[job] = result_files(fasta, mode.split("-"))
        self.answer({"id": job, "status": "PENDING"})

    def do_GET(self):
        folder, _, job = self.path.rpartition("/")
        if job not in self.server.jobs:
            return self.answer(b"404 page not found", 404)
        if folder == "/ticket":
            statuses = self.server.statuses
            return self.answer({"id": job, "status": statuses.pop(0) if statuses else "COMPLETE"})
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for name, text in self.server.alter(self.server.jobs[job]).items():
                member = tarfile.TarInfo(name)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        self.answer(packed.getvalue())

    def log_message(self, *_):
        pass


class Server(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.jobs = {}
        self.refusals = []  # the body and code of the answers to the next submissions
        self.statuses = []  # the answers to the next polls
        self.alter = lambda files: files


if __name__ == "__main__":
    server = Server()
    print(server.url, flush=True)
    server.serve_forever()
