"""offered.py MOLRUN FOLDER: writes into FOLDER what this molrun offers, one fact a line.

It runs among the files that freeze.py has stored, and changes them.
"""
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

RUN = "run every-key hits.a3m --runtime host"
# These commands print a record, whose inner keys are listed once, for status.
DEPTH = {"run": 1, "resume": 1, "reproduce": 1, "cancel": 1, "report": 2}


def start(program, line):
    return subprocess.Popen([program, *line.split()])


def wait_for(condition, process):
    while not condition():
        if process.poll() is not None:
            sys.exit(f"{process.args} ended early, with {process.returncode}")
        time.sleep(0.02)


def leaves(value, path=""):
    """Each path into a JSON document with its value. The items of a list share one path."""
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}")
    elif isinstance(value, list) and value:
        for inner in value:
            yield from leaves(inner, path + "[]")
    else:
        yield path, value


class Survey:
    def __init__(self, program):
        self.program = program
        self.lists = {name: set() for name in ("commands", "catalog", "json-keys", "exit-codes")}

    def call(self, line):
        return subprocess.run([self.program, *line.split()], capture_output=True, text=True)

    def document(self, line):
        output = self.call(line.replace(" -- ", " --json -- ") if " -- " in line else line + " --json")
        if not output.stdout or list(json.loads(output.stdout)) == ["error"]:
            sys.exit(f"molrun {line}: {output.stderr}")
        return json.loads(output.stdout)

    def note_keys(self, label, document):
        for path, _ in leaves(document):
            path = re.sub(r"\.outputs\..*\.(digest|edits|modified)$", r".outputs.PATH.\1", path)
            path = re.sub(r"(\.(env|metrics|params|values|setting|original\.outputs))\..*", r"\1", path)
            for end in list(re.finditer(r"\.[^.\[]+", path))[:DEPTH.get(label)]:
                self.lists["json-keys"].add(f"{label}: {path[:end.end()]}")

    def commands(self, command=""):
        text = self.call(command + " --help").stdout
        for spellings in re.findall(r"^  ((?:-\w, )?--[\w-]+)", text, re.M):
            self.lists["commands"].update(f"molrun {command} {name}" for name in spellings.split(", "))
        for table in re.findall(r"^(?:Commands|Analyses):\n(.*?)\n\n", text, re.M | re.S):
            for name in re.findall(r"^  (\S+)", table, re.M):
                inner = f"{command} {name}".strip()
                self.lists["commands"].add("molrun " + inner)
                self.commands(inner)

    def recipe(self, name):
        recipe = self.document("show recipe " + name)
        for param in recipe["params"]:
            facts = [param["type"], *(f"may be {choice}" for choice in param["choices"])]
            facts += ["positional"] * param["positional"] + ["may be left out"] * (not param["required"])
            facts += [f"default {param['default']}"] * (param["default"] is not None)
            yield from (f"parameter {param['name']}: {fact}" for fact in facts)
        if not recipe["uses"]:  # a workload's metrics are known only from a run
            text = Path(recipe["source"]).read_text()
            for _, block in re.findall(r"^( +)metrics:\n((?:\1 .*\n)+)", text, re.M):
                yield from (f"metric {metric}" for metric in re.findall(r"^ +(\w+):", block, re.M))

    def catalog(self):
        lines = self.lists["catalog"]
        for kind in ("recipe", "image", "dataset", "site"):
            for name in {row["name"].split("@")[0] for row in self.document(f"list {kind}s")[kind + "s"]}:
                if self.call(f"show {kind} {name}").returncode != 0:
                    continue  # a stored image that is in no catalog
                lines.add(f"{kind} {name}")
                if kind == "recipe":
                    lines.update(f"recipe {name} {fact}" for fact in self.recipe(name))
                if kind == "image":
                    variants = self.document("show image " + name)["variants"]
                    lines.update(f"image {name}@{each['variant']}" for each in variants if each["variant"])
        # What molrun makes of the files that use every key.
        for kind in ("recipe", "image", "dataset", "site"):
            name = "hits" if kind == "dataset" else "every-key"
            entry = self.document(f"show {kind} {name}")
            self.note_keys("show " + kind, entry)
            for path, value in leaves(entry):
                if value not in (None, "", [], {}) and os.getcwd() not in str(value):
                    lines.add(f"{kind} {name} has {path} = {json.dumps(value)}")

    def documents(self):
        frames = "".join(f"{i} {300 + i % 3}\n" for i in range(20))
        Path("energy.xvg").write_text('@ s0 legend "Temperature"\n' + frames)
        for label, line in [
            ("--version", "--version"),
            ("run", RUN + " --out new"),
            ("resume", "resume new"),
            ("reproduce", "reproduce new"),
            *(("status", f"status {run}") for run in Path("runs").iterdir() if run.name != "slurm-queued"),
            ("logs", "logs new"),
            ("report", "report new"),
            ("report", "report class/hand-in"),
            ("plan", "plan every-key hits.a3m --runtime host --gpus 99"),
            ("plan", "plan every-key hits.a3m --site every-key"),
            ("prepare", "prepare every-key hits --site lab --runtime host"),
            *(("list", "list " + kind) for kind in ("recipes", "images", "datasets", "sites", "runs")),
            ("exec", "exec debian --runtime host -- true"),
            ("doctor", "doctor --runtime host"),
            ("analyze trajectory", "analyze trajectory -s runs/md/md/md.tpr -f runs/md/md/md.xtc --rmsd --rmsf"
             " --gyration --rmsd-matrix --rdf Water --device cpu"),
            ("analyze energy", "analyze energy energy.xvg"),
            ("analyze fold", "analyze fold runs/alphafold/prediction"),
            ("analyze msa", "analyze msa hits.a3m --out analysis"),
            ("analyze mdlog", "analyze mdlog runs/bench/mdrun-1/md.log"),
            ("remove", "remove dataset hits --site lab"),
        ]:
            self.note_keys(label, self.document(line))
        self.note_keys("summary.json", json.loads(Path("analysis/summary.json").read_text()))
        self.note_keys("a failure", json.loads(self.call("status nothing --json").stdout))

    def busy_machine(self):
        """One run holds the free GPU and another waits, until both are stopped. Returns their claims."""
        os.environ["MOLRUN_SYSROOT"] = os.path.abspath("machine")
        runs = []
        try:
            for name, is_ready in [
                ("holder", Path("holder/started").exists),
                ("waiter", lambda: self.document("gpus")["queue"] and self.document("status last")["waiting"]),
            ]:
                runs.append(start(self.program, f"run hold-gpu.yaml --runtime host --gpus 1 --out {name}"))
                wait_for(is_ready, runs[-1])
            claims = [file.read_text() for file in Path(os.environ["MOLRUN_LEASE_DIR"]).iterdir()]
            for line in ("gpus", "status holder", "status waiter", "cancel waiter"):
                self.note_keys(line.split()[0], self.document(line))
        finally:
            for run in runs:
                run.send_signal(signal.SIGINT)
            del os.environ["MOLRUN_SYSROOT"]
        for run, how in zip(runs, ("run, stopped by Ctrl-C", "run, cancelled")):
            self.lists["exit-codes"].add(f"{run.wait():3} {how}")
        return claims

    def exit_codes(self):
        for line in [
            RUN,
            RUN + " --until sum",
            RUN + " --fail",
            RUN + " --limit 0",
            RUN + " --no-such-option",
            RUN + " --gpus 99",
            "plan every-key hits.a3m --runtime host --gpus 99",
            "status runs/failed",
            "status nothing",
            "exec debian --runtime host -- false",
            "analyze msa nothing.a3m",
            "no-such-command",
            "--help",
        ]:
            self.lists["exit-codes"].add(f"{self.call(line).returncode:3} {line}")


def main():
    survey = Survey(sys.argv[1])
    for part in (survey.commands, survey.catalog, survey.documents, survey.busy_machine, survey.exit_codes):
        part()
    Path(sys.argv[2]).mkdir(exist_ok=True)
    for name, lines in survey.lists.items():
        Path(sys.argv[2], name + ".txt").write_text("".join(line + "\n" for line in sorted(lines)))


if __name__ == "__main__":
    main()
