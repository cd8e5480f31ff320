"""Presses the tab key in real shells, on a terminal, and checks the arguments that molrun then gets."""
import os
import pty
import select
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from program import MOLRUN, SOURCE

# As cmake/install.cmake lays them out.
INSTALLED = {
    "completion.bash": "bash-completion/completions/molrun",
    "completion.zsh": "zsh/site-functions/_molrun",
    "completion.fish": "fish/vendor_completions.d/molrun.fish",
}

# The real molrun answers the completion's questions. Any other command line is only printed.
WRAPPER = f"""#!/bin/sh
case " $* " in *" --help "* | *" --json "*) exec {shlex.quote(str(MOLRUN))} "$@" ;; esac
printf '<<'; printf '%s|' "$@"; echo '>>'
"""

RECIPE = """format: 1
name: mine
params: {flavour: {default: plain}}
steps: [{name: a, run: ['true']}]
"""

ODD_SITES = ["one two  three", "sub$(touch expanded)", "tick`touch expanded`", "quote'\"\\*;x", "umlaut-ü"]


class InShell:
    """The cases for each shell. A subclass gives `shell`, and the `setup` line of docs/install.md."""

    @classmethod
    def setUpClass(cls):
        if shutil.which(cls.shell[0]) is None and "CI" not in os.environ:
            raise unittest.SkipTest(f"needs {cls.shell[0]}")
        cls.home = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.home)
        cls.environment = {
            "HOME": str(cls.home),
            "MOLRUN_HOME": str(cls.home / "molrun"),
            "MOLRUN_OFFLINE": "1",
            "MOLRUN_RUNTIME": "host",
            "PATH": f"{cls.home}/bin:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "TERM": "dumb",
        }
        cls.write("bin/molrun", WRAPPER).chmod(0o755)
        for name, place in INSTALLED.items():
            cls.write(f"some where/share/{place}", (SOURCE / "packaging" / name).read_text())
        for name in ODD_SITES:
            cls.write(f"molrun/sites/{name}.yaml", "format: 1\nname: odd\nruntime: host\n")
        cls.write("my recipe.yaml", RECIPE)
        cls.write("class.yaml", "")
        # Without this folder, fish starts a program in the background that reads all man pages.
        (cls.home / ".local/share/fish/generated_completions").mkdir(parents=True)
        cls.molrun("run", "my recipe.yaml")
        cls.start_shell()

    @classmethod
    def write(cls, name, text):
        path = cls.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    @classmethod
    def molrun(cls, *args):
        subprocess.run([MOLRUN, *args], cwd=cls.home, env=cls.environment, check=True, capture_output=True)

    @classmethod
    def start_shell(cls):
        pid, cls.terminal = pty.fork()
        if pid == 0:
            try:
                os.chdir(cls.home)
                os.execvpe(cls.shell[0], cls.shell, cls.environment)
            finally:
                os._exit(127)
        cls.addClassCleanup(os.close, cls.terminal)
        cls.addClassCleanup(os.waitpid, pid, 0)
        cls.addClassCleanup(os.kill, pid, signal.SIGKILL)
        cls.read_until(b"", "a prompt")
        cls.enter(f"{cls.setup}; molrun ready")

    @classmethod
    def read_until(cls, end, what):
        printed, deadline = b"", time.monotonic() + 30
        while not printed or end not in printed:
            if not select.select([cls.terminal], [], [], max(0, deadline - time.monotonic()))[0]:
                raise AssertionError(f"waited in vain for {what}: {printed!r}")
            printed += os.read(cls.terminal, 65536)
        return printed.decode(errors="replace")

    @classmethod
    def enter(cls, keys):
        os.write(cls.terminal, f"{keys}\n".encode())
        return cls.read_until(b"|>>", repr(keys)).rpartition("<<")[2].partition("|>>")[0].split("|")

    def check(self, keys, *expected):
        with self.subTest(keys):
            self.assertEqual(self.enter(f"molrun {keys}"), list(expected))

    def test_commands_and_analyses(self):
        self.check("sta\t", "status")
        self.check("analyze ms\t", "analyze", "msa")
        self.check("list da\t", "list", "datasets")

    def test_names_from_the_catalog(self):
        self.check("run gromacs-b\t", "run", "gromacs-bench")
        self.check("plan fold --site zen\t", "plan", "fold", "--site", "zenith")
        self.check("exec deb\t", "exec", "debian")
        self.check("remove dataset benchM\t", "remove", "dataset", "benchMEM")

    def test_a_recipe_that_the_user_has_just_added(self):
        recipe = self.write("molrun/recipes/mine.yaml", RECIPE)
        self.addCleanup(recipe.unlink)
        self.check("run mi\t", "run", "mine")

    def test_options_of_commands_analyses_and_recipes(self):
        self.check("logs --fo\t", "logs", "--follow")
        self.check("analyze trajectory --top\t", "analyze", "trajectory", "--topology")
        self.check("run gromacs-bench --tu\t", "run", "gromacs-bench", "--tune")
        self.check("run my\\ recipe.yaml --fl\t", "run", "my recipe.yaml", "--flavour")

    def test_runs(self):
        (run,) = self.home.glob("molrun/runs/mine-*")
        for command in ("status", "extend", "export"):
            self.check(f"{command} la\t", command, "last")
            self.check(f"{command} {run.name[:-3]}\t", command, run.name)

    def test_files_where_molrun_has_no_names(self):
        self.check("join cla\t", "join", "class.yaml")
        self.check("rehearse cla\t", "rehearse", "class.yaml")
        self.check("run fold cla\t", "run", "fold", "class.yaml")
        self.check("run my\t", "run", "my recipe.yaml")

    def test_no_options_of_molrun_after_the_double_dash(self):
        self.check("run gromacs-bench -- --tu\t", "run", "gromacs-bench", "--", "--tu")

    def test_names_stay_text(self):
        for name in ODD_SITES:
            self.check(f"show site {name[:3]}\t", "show", "site", name)
        self.check("show site one\\ tw\t", "show", "site", ODD_SITES[0])
        self.assertFalse((self.home / "expanded").exists())

    def test_typed_words_stay_text(self):
        self.check("run '$(touch expanded)' --zz\t", "run", "$(touch expanded)", "--zz")
        self.assertFalse((self.home / "expanded").exists())


class Bash(InShell, unittest.TestCase):
    shell = ["bash", "--norc"]
    setup = "source ~/'some where'/share/bash-completion/completions/molrun"


class Zsh(InShell, unittest.TestCase):
    shell = ["zsh", "--no-rcs"]
    setup = "fpath=(~/'some where'/share/zsh/site-functions $fpath); autoload -Uz compinit && compinit -u"


class Fish(InShell, unittest.TestCase):
    shell = ["fish"]
    setup = "set -p fish_complete_path ~/'some where'/share/fish/vendor_completions.d"
