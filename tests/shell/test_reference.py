"""scripts/reference, and whether the pages in docs/reference match the program."""
import os
import runpy
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from program import MOLRUN, SOURCE

SCRIPT = SOURCE / "scripts/reference"
FUNCTIONS = runpy.run_path(str(SCRIPT))

HELP = """Do a thing
on two lines.

Usage: molrun thing FILE [OPTIONS]

Input:
  -s, --short FILE          The usual form
  --nearly-fills-its COLUMN One space only
  --longer-than-its-column a|b|c
                            On the next line
  --unexplained


Examples:
  molrun thing a.pdb
"""


def reference(*args, **variables):
    return subprocess.run(
        [sys.executable, SCRIPT, MOLRUN, *args], env={**os.environ, **variables}, capture_output=True, text=True
    )


class Pages(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_the_committed_pages_are_current(self):
        result = reference("--check")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_check_shows_a_difference_and_writes_nothing(self):
        reference("--out", self.folder).check_returncode()
        page = self.folder / "recipes.md"
        stale = page.read_text().replace("## gromacs-md\n", "")
        page.write_text(stale)
        result = reference("--check", "--out", self.folder)
        self.assertEqual(result.returncode, 1)
        self.assertIn("+## gromacs-md", result.stdout)
        self.assertEqual(page.read_text(), stale)

    def test_the_users_settings_change_nothing(self):
        reference("--out", self.folder).check_returncode()
        (self.folder / "recipes").mkdir()
        (self.folder / "recipes/mine.yaml").write_text("format: 1\nname: mine\nsteps: [{name: a, run: [a]}]\n")
        mine = str(self.folder)
        result = reference("--check", "--out", mine, MOLRUN_HOME=mine, MOLRUN_PATH=mine, MOLRUN_CLASS="absent")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_shared_options_stand_once(self):
        reference("--out", self.folder).check_returncode()
        text = (self.folder / "commands.md").read_text()
        for row in ("| `--sweep ", "| `--qos ", "| `--json`", "## molrun run\n", "## molrun analyze fold\n"):
            self.assertEqual(text.count(row), 1, row)


class HelpText(unittest.TestCase):
    def test_each_layout_of_an_option_is_read(self):
        parsed = FUNCTIONS["parse_help"](HELP)
        self.assertEqual(parsed.description, ["Do a thing\non two lines."])
        self.assertEqual(parsed.usage, "molrun thing FILE [OPTIONS]")
        self.assertEqual(
            parsed.options(),
            [
                ("-s, --short FILE", "The usual form"),
                ("--nearly-fills-its COLUMN", "One space only"),
                ("--longer-than-its-column a|b|c", "On the next line"),
                ("--unexplained", ""),
            ],
        )

    def test_text_is_not_taken_for_markdown(self):
        text = FUNCTIONS["option_table"]("Options", [("--gpus N|all", "<b> or *.xtc, as --set does")])
        self.assertEqual(text.splitlines()[-1], r"| `--gpus N\|all` | \<b> or \*.xtc, as `--set` does |")
