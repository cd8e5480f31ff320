"""What the tests of the search scripts share. Importing it makes those scripts importable."""
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SCRIPTS = SOURCE / "recipes/python/fold"
SAMPLES = Path(os.environ.get("MOLRUN_TEST_DATA") or SOURCE.parent / "shared/data").absolute()
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
PROTEIN_G = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE"
sys.path.insert(0, str(SCRIPTS))
os.environ["no_proxy"] = "127.0.0.1"


def search_for(sequence, command, databases, output, most_sequences=0):
    fields = {"sequence": sequence, "command": command, "databases": [str(path) for path in databases]}
    key = hashlib.sha256(json.dumps(fields).encode()).hexdigest()
    return {**fields, "most_sequences": most_sequences, "key": key, "output": output}


class SearchCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(suffix=" with a space")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def sample(self, name):
        if not (SAMPLES / name).exists():
            self.skipTest("needs the sample data; see MOLRUN_TEST_DATA")
        return SAMPLES / name

    def start(self, searches=(), alignments=(), options=(), run="run"):
        request = {"format": 1, "searches": searches, "alignments": alignments}
        path = self.write(f"{run}/searches.json", json.dumps(request))
        command = [sys.executable, "-B", SCRIPTS / "search.py", path, "--cache", "../cache", *options]
        return subprocess.Popen(
            command, cwd=path.parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    def finish(self, process, code=0):
        """Returns the last line that search.py printed."""
        text = process.communicate()[0]
        self.assertEqual(process.returncode, code, text)
        return text.splitlines()[-1]

    def search(self, *arguments, code=0, **keywords):
        return self.finish(self.start(*arguments, **keywords), code)
