"""What the tests of the Python module and of the notebooks share. Importing it makes the module importable."""
import gzip
import html.parser
import importlib.util
import os
import shutil
import sys
import tempfile
import time
import unittest
import unittest.mock
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MOLRUN_TEST_BUILD") or SOURCE / "build").absolute()
SAMPLES = Path(os.environ.get("MOLRUN_TEST_DATA") or SOURCE.parent / "shared/data").absolute()
sys.path.insert(0, str(SOURCE / "python"))

# Its second step waits for as long as the file that `hold` names exists, and writes a checkpoint when stopped.
RECIPE = r"""
format: 1
name: toy
image: debian
params:
  text: {positional: true, default: hello}
  exit_code: {type: int, default: 0}
  hold: {default: none}
  loud: {type: bool, default: true}
steps:
  - name: write
    summary: Write the text
    run: [sh, -c, 'printf "%s\n" "$1" | tee said.txt; echo >> times.txt; exit $2',
          sh, "{{text}}", "{{exit_code}}"]
    outputs: [said.txt]
    metrics:
      said: {pattern: '^(.+)$', type: string}
  - name: wait
    run: [sh, -c, 'trap "touch checkpoint; exit 1" TERM; touch began; while [ -e "$1" ]; do sleep 0.05; done',
          sh, "{{hold}}"]
  - name: answer
    run: [echo, 42, "{{run.args}}"]
    metrics:
      answer: '^(\d+)$'
outputs:
  said: said.txt
"""


class Markup(html.parser.HTMLParser):
    """The tags of some HTML, each with its attributes, and its text."""

    def __init__(self, source):
        super().__init__()
        self.tags = []
        self.text = ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


class MolrunCase(unittest.TestCase):
    """Each test has an empty current folder, and a home for molrun of its own."""

    def setUp(self):
        self.need((BUILD / "molrun").exists(), "the program; see MOLRUN_TEST_BUILD")
        self.scratch = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.scratch)
        self.folder = self.scratch / "my lab"
        self.folder.mkdir()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        kept = {name: value for name, value in os.environ.items()
                if not name.startswith(("MOLRUN_", "SLURM_", "XDG_")) or name.startswith("MOLRUN_TEST_")}
        environment = unittest.mock.patch.dict(
            os.environ, kept, clear=True, HOME=str(self.scratch), PATH=f"{BUILD}:{os.environ['PATH']}",
            MOLRUN_HOME=str(self.scratch / "home"), MOLRUN_LEASE_DIR=str(self.scratch / "leases"),
            MOLRUN_OFFLINE="1", MOLRUN_RUNTIME="host", PYTHONPATH=str(SOURCE / "python"),
            PYTHONDONTWRITEBYTECODE="1",
        )
        environment.start()
        self.addCleanup(environment.stop)

    def need(self, is_there, what):
        if not is_there:
            (self.fail if os.environ.get("CI") else self.skipTest)(f"needs {what}")

    def provide(self, name):
        """Copies the sample that the manual calls by this name."""
        entries = [line.split() for line in (SOURCE / "tests/system/docs_inputs.txt").read_text().splitlines()]
        sample = SAMPLES / next(entry[1] for entry in entries if entry[:1] == [name])
        self.need(sample.exists(), "the sample data; see MOLRUN_TEST_DATA")
        if sample.is_dir():
            shutil.copytree(sample, name)
        else:
            content = sample.read_bytes()
            Path(name).write_bytes(gzip.decompress(content) if sample.suffix == ".gz" else content)

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            self.assertLess(time.monotonic(), deadline, "waited in vain")
            time.sleep(0.02)

    def page_in(self, frame):
        """The report that this HTML shows. It must be in a frame that allows scripts and nothing else."""
        tags = Markup(frame).tags
        self.assertEqual([tag for tag, _ in tags], ["iframe", "div", "small"])
        attributes = tags[0][1]
        self.assertEqual(attributes["sandbox"], "allow-scripts")
        self.assertNotIn("src", attributes)
        return Markup(attributes["srcdoc"])


class KernelCase(MolrunCase):
    """Runs notebooks in a real kernel, over Unix sockets."""

    def setUp(self):
        super().setUp()
        self.need(all(map(importlib.util.find_spec, ["nbclient", "ipykernel"])), "nbclient and ipykernel")

    def client_for(self, notebook, **options):
        from nbclient import NotebookClient
        from traitlets.config import Config

        os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or the kernel warns at each start
        config = Config(KernelManager={"transport": "ipc", "ip": str(self.scratch / "kernel")})
        return NotebookClient(notebook, config=config, kernel_name="python3", timeout=900, **options)

    def text_of(self, cells):
        """All that these cells show as text, which must need no terminal."""
        text = ""
        for output in (output for cell in cells for output in cell.get("outputs", [])):
            text += output.get("text", "") + output.get("data", {}).get("text/plain", "")
            text += "\n".join(output.get("traceback", [])) + "\n"
        self.assertNotRegex(text, "[\r\x1b]")
        return text

    def pages_of(self, cells):
        shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
        return [self.page_in(data["text/html"]).text for data in shown if "text/html" in data]
