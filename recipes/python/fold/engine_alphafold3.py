"""AlphaFold 3, from release 3.0.1 on."""
import copy
import os
import shutil
import sys
from pathlib import Path
from typing import List

from prediction import INPUTS, OUTPUTS, Engine, Json, Molecule, Prediction, Target, is_whole_json
from prediction import make_link, write_json
from templates import best_matches, write_template

SEARCHED = Path("templates")  # where the data pipeline's results go


def find_script(program: str) -> Path:
    places = [] if "/" in program else [f"/app/alphafold3/{program}", f"/app/alphafold/{program}"]
    places += [program] if "/" in program else [os.path.join(folder, program) for folder in os.get_exec_path()]
    for place in filter(os.path.isfile, places):
        return Path(place)
    sys.exit(f"error: {program} was not found; give its path in the image with --program")


def entity(molecule: Molecule) -> Json:
    if molecule.kind == "ligand":
        what: Json = {"ccdCodes": [molecule.ccd]} if molecule.ccd else {"smiles": molecule.smiles}
    else:
        is_protein = molecule.kind == "protein"
        keys = ("ptmPosition", "ptmType") if is_protein else ("basePosition", "modificationType")
        modifications = [dict(zip(keys, modification)) for modification in molecule.modifications.items()]
        what = {"sequence": molecule.sequence, "modifications": modifications}
    return {molecule.kind: {"id": molecule.chains, **what}}


def has_alignment(chain: Json, kind: str) -> bool:
    return chain.get(f"{kind}Msa") is not None or bool(chain.get(f"{kind}MsaPath"))


class AlphaFold3(Engine):
    stops_at_failure = True
    can_search = False

    def prepare(self, targets: List[Target]) -> List[str]:
        script = find_script(self.command[0])
        for index, target in enumerate(targets):
            file = INPUTS / f"{index:06}.json"  # it sorts them by name
            searched = self.other_inputs(target)
            if searched:
                make_link(file, searched[0])
                continue
            write_json(file, self.job_of(target))
            if len(self.prediction.targets) == 1:
                shutil.copyfile(file, "input.json")
        flags = [f"--input_dir={INPUTS}", f"--output_dir={OUTPUTS}", *self.stage_flags(script)]
        return [sys.executable, "-B", str(script), *flags, *self.command[1:]]

    def stage_flags(self, script: Path) -> List[str]:
        flags = ["--norun_data_pipeline", f"--model_dir={self.find_weights('*.bin*')[0].parent}"]
        if self.prediction.device == "cpu" and b"jax_backend" in script.read_bytes():
            flags += ["--jax_backend=cpu", "--flash_attention_implementation=xla"]
        return flags

    def job_of(self, target: Target) -> object:
        plain: Json = {"dialect": "alphafold3", "version": 2, "sequences": list(map(entity, target.molecules))}
        # Of a job in the server's dialect, only the seeds are passed on.
        job = copy.deepcopy({**plain, **(target.own_input or {})})
        job["name"] = target.job
        job["modelSeeds"] = job.get("modelSeeds") or [self.prediction.seed]
        job["version"] = max(job.get("version", 2), 2)  # the first that takes paths
        for entry in job["sequences"]:
            if "protein" in entry:
                self.complete_protein(entry["protein"], target)
            elif "rna" in entry and not self.can_search and not has_alignment(entry["rna"], "unpaired"):
                entry["rna"]["unpairedMsa"] = ""
        return job

    def complete_protein(self, protein: Json, target: Target) -> None:
        """It searches for what is left unset, and takes an empty value to mean none."""
        folder = target.alignments().get(protein["sequence"])
        has_own = has_alignment(protein, "unpaired") or has_alignment(protein, "paired")
        if folder and not has_own:
            protein["unpairedMsaPath"] = str(folder.absolute() / "unpaired.a3m")
            protein["pairedMsaPath"] = str(folder.absolute() / "pairing.a3m")
        elif has_own or not self.can_search:
            lacking = [kind for kind in ("unpaired", "paired") if not has_alignment(protein, kind)]
            protein.update({f"{kind}Msa": "" for kind in lacking})

        for match in best_matches(self.prediction.templates, protein["sequence"]):
            file = write_template(Path("tmp/templates"), [match])
            indices = sorted(match.residues)
            template = {"mmcifPath": str(file.absolute()), "queryIndices": indices, "templateIndices": indices}
            protein["templates"] = (protein.get("templates") or []) + [template]
        if protein.get("templates") is None and not (self.can_search and self.prediction.searches_templates):
            protein["templates"] = []

    def other_inputs(self, target: Target) -> List[Path]:
        return list((SEARCHED / target.job).glob(f"{target.job}_data.json"))

    def is_finished(self, target: Target) -> bool:
        return any(file.stat().st_size > 0 for file in self.output_folder(target).glob("*ranking_scores.csv"))

    def results(self, target: Target) -> List[Path]:
        """The data file has a copy of all alignments, which is too much for each target of a batch."""
        left_out = f"{target.job}_data.json" if len(self.prediction.targets) > 1 else ""
        return [file for file in super().results(target) if file.name != left_out]


class AlphaFold3DataPipeline(AlphaFold3):
    """Its own search for templates and for the alignments of RNA, which needs no GPU."""

    can_search = True

    def __init__(self, prediction: Prediction, command: List[str]) -> None:
        targets = [target._replace(folder=SEARCHED / target.job) for target in prediction.targets]
        super().__init__(prediction._replace(device="cpu", weights=[], targets=targets), command)

    def stage_flags(self, script: Path) -> List[str]:
        return ["--norun_inference"]

    def other_inputs(self, target: Target) -> List[Path]:
        return []

    def is_finished(self, target: Target) -> bool:
        return any(map(is_whole_json, self.results(target)))

    def results(self, target: Target) -> List[Path]:
        return list(self.output_folder(target).glob("*_data.json"))
