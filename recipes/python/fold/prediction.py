"""What prediction.json asks for, and what predict.py needs of an engine."""
import importlib.util
import json
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional

from ligand_file import smiles_of

Json = Dict[str, Any]

# All that an engine reads and writes. It is emptied before each start.
WORK = Path("tmp/engine")
INPUTS = WORK / "inputs"
OUTPUTS = WORK / "outputs"


class Molecule(NamedTuple):
    kind: str
    chains: List[str]
    sequence: str
    alignments: Optional[Path]
    modifications: Dict[int, str]  # CCD codes, by position from 1
    ccd: str
    smiles: str


class Target(NamedTuple):
    name: str
    job: str
    folder: Path
    molecules: List[Molecule]
    own_input: Optional[Json]

    def proteins(self) -> List[Molecule]:
        return [molecule for molecule in self.molecules if molecule.kind == "protein"]

    def alignments(self) -> Dict[str, Path]:
        """The folder of each distinct protein sequence."""
        return {protein.sequence: protein.alignments for protein in self.proteins() if protein.alignments}

    def residues(self) -> int:
        return sum(len(molecule.sequence) * len(molecule.chains) for molecule in self.molecules)


class Prediction(NamedTuple):
    engine: str
    device: str
    seed: int
    weights: List[Path]
    templates: List[Path]
    searches_templates: bool
    targets: List[Target]


def read_molecule(entry: Json) -> Molecule:
    return Molecule(
        kind=entry["kind"],
        chains=entry["chains"],
        sequence=entry.get("sequence", ""),
        alignments=Path(entry["alignments"]) if entry.get("alignments") else None,
        modifications={change["position"]: change["ccd"] for change in entry.get("modifications", [])},
        ccd=entry.get("ccd", ""),
        smiles=smiles_of(entry["molecule_file"]) if "molecule_file" in entry else entry.get("smiles", ""),
    )


def read_target(entry: Json) -> Target:
    molecules = [read_molecule(molecule) for molecule in entry["molecules"]]
    return Target(entry["name"], entry["job"], Path(entry["folder"]), molecules, entry.get("own_input"))


def read_prediction(path: Path) -> Prediction:
    entry = json.loads(path.read_text(encoding="utf-8"))
    return Prediction(
        engine=entry["engine"],
        device=entry["device"],
        seed=entry.get("seed", 0),
        weights=[Path(folder) for folder in entry.get("weights", [])],
        templates=[Path(file) for file in entry.get("templates", [])],
        searches_templates=entry.get("searches_templates", False),
        targets=[read_target(target) for target in entry["targets"]],
    )


def write_json(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=2) + "\n")


def is_whole_json(path: Path) -> bool:
    try:
        json.loads(path.read_bytes())
    except (OSError, ValueError):
        return False
    return True


def make_link(link: Path, file: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(file.absolute())


def package_file(package: str, name: str) -> bytes:
    """A file of an engine's source, or nothing. Importing the package to ask it would take half a minute."""
    spec = importlib.util.find_spec(package)
    files = [Path(folder, name) for folder in (spec and spec.submodule_search_locations) or []]
    return b"".join(file.read_bytes() for file in files if file.is_file())


class Engine(ABC):
    """A program that predicts many targets in one start, and writes them below OUTPUTS."""

    library = "JAX"  # or PyTorch
    stops_at_failure = False  # it takes the targets in the given order, and ends at the first that fails

    def __init__(self, prediction: Prediction, command: List[str]) -> None:
        self.prediction = prediction
        self.command = command

    @abstractmethod
    def prepare(self, targets: List[Target]) -> List[str]:
        """Writes the input, and returns the command that predicts these targets."""

    @abstractmethod
    def is_finished(self, target: Target) -> bool:
        """Whether the last of the target's files is whole. The program may still be running."""

    def groups(self, targets: List[Target]) -> List[List[Target]]:
        """The targets that can share a start."""
        return [targets]

    def output_folder(self, target: Target) -> Path:
        return OUTPUTS / target.job

    def results(self, target: Target) -> List[Path]:
        """The target's files in its output folder that are worth keeping."""
        return [path for path in self.output_folder(target).rglob("*") if path.is_file()]

    def settings_files(self) -> List[Path]:
        """Files that are written once, and of which each target gets a copy."""
        return []

    def other_inputs(self, target: Target) -> List[Path]:
        """Files that the target is predicted from, and that prediction.json does not name."""
        return []

    def flag(self, *names: str) -> Optional[str]:
        """The last value that the command gives to a flag with any of these spellings."""
        value = None
        for argument, following in zip(self.command, self.command[1:] + [""]):
            name, equals, joined = argument.partition("=")
            if name in names:
                value = joined if equals else following
        return value

    def find_weights(self, *patterns: str) -> List[Path]:
        """The files that match the first of these patterns that any file does."""
        for pattern in patterns:
            found = [path for folder in self.prediction.weights for path in sorted(folder.glob(pattern))]
            if found:
                return found
        folders = ", ".join(map(str, self.prediction.weights))
        sys.exit(f"error: the weights lack {patterns[0]}; name their folder with --weights, not {folders}")

    def require_plain_proteins(self, targets: List[Target]) -> None:
        for target in targets:
            if any(molecule.kind != "protein" or molecule.modifications for molecule in target.molecules):
                sys.exit(f"error: {target.name} has more than unmodified proteins; choose another --engine")
