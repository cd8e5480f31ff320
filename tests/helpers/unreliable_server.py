"""Serves the current folder on loopback, in the way that the first part of a path names. Prints its port."""
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        self.wfile.write(self.answer())

    def answer(self):
        _, manner, name = self.path.split("/")
        if not Path(name).exists():
            self.send_error(404)
            return b""
        content = Path(name).read_bytes()
        if manner == "wrong":
            content = content[:-1] + bytes([content[-1] ^ 1])
        start = 0 if manner == "no-ranges" else int(self.headers.get("Range", "bytes=0-")[6:-1])
        size = 11 * 10**9 if manner == "huge" else len(content)
        print(self.command, manner, start, file=sys.stderr, flush=True)
        self.send_response_only(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("Content-Length", str(size - start))
        self.end_headers()
        return content[start:start + len(content) // 7] if manner == "drops" else content[start:]


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
