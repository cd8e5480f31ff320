"""Predicts the unfinished targets: predict.py prediction.json [--data-pipeline] -- PROGRAM FLAG..."""
import contextlib
import functools
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Dict, Iterator, List, Type

from engine_alphafold import AlphaFold
from engine_alphafold3 import AlphaFold3, AlphaFold3DataPipeline
from engine_boltz import Boltz
from engine_colabfold import ColabFold
from engine_openfold3 import OpenFold3
from prediction import INPUTS, OUTPUTS, WORK, Engine, Target, read_prediction, write_json
from templates import require_matches

ENGINES: Dict[str, Type[Engine]] = {
    "alphafold": AlphaFold,
    "alphafold3": AlphaFold3,
    "boltz": Boltz,
    "colabfold": ColabFold,
    "openfold3": OpenFold3,
}
SEES_GPU = {
    "JAX": "import jax; print('sees a GPU:', jax.devices()[0].platform != 'cpu')",
    "PyTorch": "import torch; print('sees a GPU:', torch.cuda.is_available())",
}
FINGERPRINT = ".fingerprint"  # in a finished target's folder
STARTED = WORK / "fingerprints.json"
MOST_FRUITLESS_STARTS = 3  # after so many in a row, the fault is not with the targets


def require_gpu(engine: Engine) -> None:
    """JAX would fall back to the CPU, and take days."""
    beside = Path(shutil.which(engine.command[0]) or "/").parent / "python3"
    python = str(beside) if beside.exists() and not engine.command[0].endswith(".py") else sys.executable
    answer = subprocess.run([python, "-c", SEES_GPU[engine.library]], stdout=subprocess.PIPE).stdout
    if b"sees a GPU: True" not in answer:
        sys.exit(f"error: {engine.library} does not see the GPU that this step was given")


def set_environment(engine: Engine) -> None:
    temporary = Path("tmp").absolute()
    temporary.mkdir(exist_ok=True)
    os.environ["PYTHONUNBUFFERED"] = "1"
    if not os.access(os.environ.get("HOME", ""), os.W_OK):
        os.environ["HOME"] = str(temporary)
    if engine.library == "JAX":
        # A container's own is often too small. PyTorch keeps that, since its sockets need short paths.
        os.environ["TMPDIR"] = str(temporary)
        if engine.prediction.device == "cpu":
            os.environ["JAX_PLATFORMS"] = "cpu"


@functools.lru_cache(maxsize=None)
def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def files_named_in(value: Any) -> Iterator[Path]:
    if isinstance(value, (dict, list)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from files_named_in(inner)
    elif isinstance(value, str) and value.startswith("/") and os.path.isfile(value):
        yield Path(value)


def fingerprint(engine: Engine, target: Target) -> str:
    """A digest of the settings and inputs that a target is predicted from."""
    files = [file for folder in target.alignments().values() for file in sorted(folder.glob("*.*"))]
    files += [*engine.prediction.templates, *files_named_in(target.own_input), *engine.other_inputs(target)]
    settings = [engine.prediction._replace(targets=[]), engine.command, target, list(map(file_digest, files))]
    return hashlib.sha256(json.dumps(settings, default=str).encode()).hexdigest()


def new_previous_folder(prefix: str) -> Path:
    Path("previous").mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir="previous"))
    shutil.copymode("previous", folder)
    return Path("previous", folder.name)


class Batch:
    """Moves each target's files to its folder as soon as the engine has finished them."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        targets = engine.prediction.targets
        self.fingerprints = {target.job: fingerprint(engine, target) for target in targets}
        # The largest are the likeliest to fail, and so come last.
        self.unfinished = sorted((t for t in targets if not self.is_in_place(t)), key=Target.residues)
        self.stop_signal = 0
        for target in self.unfinished:
            if target.folder.is_dir() and any(target.folder.iterdir()):
                target.folder.rename(new_previous_folder(target.job + "-"))

    def is_in_place(self, target: Target) -> bool:
        file = target.folder / FINGERPRINT
        return file.is_file() and file.read_text() == self.fingerprints[target.job]

    def report(self) -> None:
        total = len(self.fingerprints)
        print(f"finished {total - len(self.unfinished)} of {total}", flush=True)

    def link_results(self, target: Target, folder: Path) -> None:
        for file in self.engine.results(target):
            link = folder / file.relative_to(self.engine.output_folder(target))
            link.parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(file, link)
            except OSError:
                shutil.copyfile(file, link)

    def collect(self, targets: List[Target]) -> None:
        """The engine's files stay until the folder is in place, so that a kill at any time loses nothing."""
        unfinished = {target.job for target in self.unfinished}
        for target in (t for t in targets if t.job in unfinished and self.engine.is_finished(t)):
            staged = WORK / "staged"
            shutil.rmtree(staged, ignore_errors=True)
            staged.mkdir()
            self.link_results(target, staged)
            for file in filter(Path.is_file, self.engine.settings_files()):
                shutil.copy(file, staged)
            (staged / FINGERPRINT).write_text(self.fingerprints[target.job])
            target.folder.parent.mkdir(parents=True, exist_ok=True)
            staged.rename(target.folder)
            for file in self.engine.results(target):
                file.unlink()
            self.unfinished.remove(target)
            self.report()

    def clear_work(self) -> None:
        """Takes what the last start finished, and keeps the models of the targets that it left half done."""
        try:
            started = json.loads(STARTED.read_text())
        except (OSError, ValueError):
            started = {}
        self.collect([t for t in self.unfinished if started.get(t.job) == self.fingerprints[t.job]])
        for target in (t for t in self.unfinished if t.job in started):
            if any(file.suffix in (".pdb", ".cif") for file in self.engine.results(target)):
                folder = new_previous_folder("unfinished-")
                self.link_results(target, folder)
                print(f"the unfinished models of {target.name} are in {folder}", flush=True)
        if started:
            STARTED.unlink()
        shutil.rmtree(WORK, ignore_errors=True)

    def start_engine(self, targets: List[Target]) -> int:
        """Returns its exit code, which is negative if a signal ended it."""
        INPUTS.mkdir(parents=True)
        OUTPUTS.mkdir()
        command = self.engine.prepare(targets)
        write_json(STARTED, {target.job: self.fingerprints[target.job] for target in targets})
        try:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        except OSError as error:
            sys.exit(f"error: cannot start {command[0]}: {error.strerror}; name an --image that has it")

        def pass_on(number: int, _: object) -> None:
            self.stop_signal = number
            process.send_signal(number)

        handlers = {number: signal.signal(number, pass_on) for number in (signal.SIGTERM, signal.SIGINT)}
        try:
            while process.poll() is None:
                try:
                    process.wait(timeout=1)
                except subprocess.TimeoutExpired:
                    self.collect(targets)
        finally:
            process.kill()
            for number, handler in handlers.items():
                signal.signal(number, handler)
        self.clear_work()
        return -self.stop_signal or process.returncode

    def predict(self, targets: List[Target]) -> int:
        """Starts the engine again after a target that stopped it. Returns the last exit code that was not 0."""
        fruitless, failure = 0, 0
        while targets and not self.stop_signal and fruitless < MOST_FRUITLESS_STARTS:
            code = self.start_engine(targets)
            failure = code or failure
            if code <= 0 or not self.engine.stops_at_failure:
                break
            left = [target for target in targets if not self.is_in_place(target)]
            fruitless = fruitless + 1 if len(left) == len(targets) else 0
            targets = left[1:]
        return failure


def print_version(package: str) -> None:
    """For the run's methods paragraph. AlphaFold 2 is no package, and Python 3.7 cannot ask."""
    with contextlib.suppress(ImportError):
        from importlib.metadata import version

        print(f"version of {package}: {version(package)}", flush=True)


def main() -> None:
    divide = sys.argv.index("--")
    prediction, command = read_prediction(Path(sys.argv[1])), sys.argv[divide + 1:]
    engine = ENGINES[prediction.engine](prediction, command)
    if "--data-pipeline" in sys.argv[:divide]:
        engine = AlphaFold3DataPipeline(prediction, command)
    print_version(prediction.engine)
    set_environment(engine)
    require_matches(prediction)

    batch = Batch(engine)
    batch.clear_work()
    if len(batch.unfinished) < len(prediction.targets):
        batch.report()
    if batch.unfinished and engine.prediction.device == "gpu":
        require_gpu(engine)
    code = 0
    for group in engine.groups(list(batch.unfinished)):
        code = batch.predict(group) or code
    if batch.unfinished:
        names = ", ".join(target.name for target in batch.unfinished[:20])
        names += ", and more" if len(batch.unfinished) > 20 else ""
        cause = f"it was ended by signal {-code}" if code < 0 else "its own lines above say why"
        print(f"error: {prediction.engine} did not finish {names}; {cause}", file=sys.stderr)
        sys.exit(128 - code if code < 0 else code or 1)


if __name__ == "__main__":
    main()
