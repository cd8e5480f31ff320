"""OpenFold3."""
import copy
import importlib
import os
from pathlib import Path
from typing import List

from prediction import INPUTS, OUTPUTS, WORK, Engine, Json, Molecule, Target
from prediction import is_whole_json, make_link, package_file, write_json
from templates import best_matches, write_template

TEMPLATES = WORK / "templates"


def entity(molecule: Molecule) -> Json:
    if molecule.kind == "ligand":
        what: Json = {"ccd_codes": [molecule.ccd]} if molecule.ccd else {"smiles": molecule.smiles}
    else:
        what = {"sequence": molecule.sequence, "non_canonical_residues": molecule.modifications or None}
    return {"molecule_type": molecule.kind, "chain_ids": molecule.chains, **what}


def link_alignments(source: Path, folder: Path) -> List[str]:
    """It tells sequences apart by their folder's name, and ignores a file whose name it does not know.

    It pairs the hits itself, since release 0.4 would drop rows that are paired already, without a word.
    """
    links = {folder / "colabfold_main.a3m": "unpaired.a3m", folder / "uniprot_hits.a3m": "pairing.a3m"}
    for link, name in links.items():
        if not link.exists():
            make_link(link, source / name)
    return list(map(str, links))


def merged(settings: Json, overrides: Json) -> Json:
    both = (key for key in settings if isinstance(settings[key], dict) and isinstance(overrides.get(key), dict))
    return {**settings, **overrides, **{key: merged(settings[key], overrides[key]) for key in both}}


class OpenFold3(Engine):
    library = "PyTorch"

    def prepare(self, targets: List[Target]) -> List[str]:
        os.environ["OPENFOLD_CACHE"] = str(WORK.absolute() / "cache")
        queries = {target.job: self.query_of(target) for target in targets}
        write_json(INPUTS / "queries.json", {"queries": queries})
        write_json(INPUTS / "runner.yml", self.settings())  # JSON is YAML
        flags = ["--query-json", str(INPUTS / "queries.json"), "--output-dir", str(OUTPUTS)]
        flags += ["--inference-ckpt-path", str(self.checkpoint())]
        return [*self.command[:2], *flags, *self.command[2:], "--runner-yaml", str(INPUTS / "runner.yml")]

    def checkpoint(self) -> Path:
        """Each release has its own, and names it as its default."""
        source = package_file("openfold3", "entry_points/parameters.py")
        is_preview = b'DEFAULT_CHECKPOINT_NAME = "openfold3-p2' in source
        return self.find_weights("of3-p2-*.pt" if is_preview else "of3-ob-*.pt", "*.pt")[-1]

    def query_of(self, target: Target) -> Json:
        query: Json = copy.deepcopy(target.own_input or {"chains": list(map(entity, target.molecules))})
        sources = target.alignments()
        for chain in (c for c in query["chains"] if str(c["molecule_type"]).lower() == "protein"):
            if not chain.get("main_msa_file_paths") and not chain.get("paired_msa_file_paths"):
                folder = INPUTS / f"sequence-{list(sources).index(chain['sequence'])}-{target.job}"
                chain["main_msa_file_paths"] = link_alignments(sources[chain["sequence"]], folder)
            for match in best_matches(self.prediction.templates, chain["sequence"]):
                chain.setdefault("template_cif_paths", []).append(str(write_template(TEMPLATES, [match])))
            # It looks for each template again in its folder of structures, and passes over those not there.
            for file in map(Path, chain.get("template_cif_paths") or []):
                if not (TEMPLATES / f"{file.stem}.cif").exists():
                    make_link(TEMPLATES / f"{file.stem}.cif", file)
        return query

    def settings(self) -> Json:
        """Those that have no flag, with the user's own file over them."""
        settings: Json = {
            "experiment_settings": {"seeds": [self.prediction.seed], "use_msa_server": False},
            "pl_trainer_args": {"accelerator": self.prediction.device},
            "data_module_args": {"num_workers": min(int(os.environ.get("OMP_NUM_THREADS", 1)), 4)},
            "template_preprocessor_settings": {
                "output_directory": str(WORK / "template_data"),
                "structure_directory": str(TEMPLATES),
                "fetch_missing_structures": False,
            },
        }
        if self.prediction.device == "cpu":
            memory = {"eval": {"use_triton_triangle_kernels": False, "use_deepspeed_evo_attention": False}}
            settings["model_update"] = {"presets": ["predict"], "custom": {"settings": {"memory": memory}}}
        for file in self.own_settings_files():
            settings = merged(settings, importlib.import_module("yaml").safe_load(file.read_bytes()) or {})
        return settings

    def own_settings_files(self) -> List[Path]:
        """The one that the user names, or else the one that lies with weights of another shape than usual."""
        named = self.flag("--runner-yaml", "--runner_yaml")
        beside = [folder / "runner.yml" for folder in self.prediction.weights]
        return [*filter(Path.is_file, beside), *([Path(named)] if named else [])]

    def other_inputs(self, target: Target) -> List[Path]:
        return self.own_settings_files()

    def is_finished(self, target: Target) -> bool:
        """It writes the timing last, even if it failed to write a sample."""
        folder = self.output_folder(target)
        timings = list(folder.glob("seed_*/timing.json"))
        if not timings or not all(map(is_whole_json, timings)):
            return False
        experiment = self.settings()["experiment_settings"]
        seeds = self.flag("--num-model-seeds", "--num_model_seeds") or experiment.get("num_seeds")
        seeds = int(seeds or len(experiment["seeds"]))
        samples = int(self.flag("--num-diffusion-samples", "--num_diffusion_samples") or 1)
        return len(timings) == seeds and len(list(folder.glob("seed_*/*_aggregated.json"))) >= seeds * samples

    def settings_files(self) -> List[Path]:
        return [OUTPUTS / "experiment_config.json"]
