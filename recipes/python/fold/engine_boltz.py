"""Boltz-2."""
import copy
import os
import sys
import zipfile
from pathlib import Path
from typing import Dict, List

from alignments import paired_rows, read_alignment
from prediction import INPUTS, OUTPUTS, WORK, Engine, Json, Molecule, Target
from prediction import is_whole_json, make_link, package_file, write_json
from templates import assign_chains, write_template

MOST_PAIRED_ROWS = 4096  # half of the rows that it reads


def entity(molecule: Molecule) -> Json:
    if molecule.kind == "ligand":
        what: Json = {"ccd": molecule.ccd} if molecule.ccd else {"smiles": molecule.smiles}
    else:
        modifications = [{"position": at, "ccd": code} for at, code in molecule.modifications.items()]
        what = {"sequence": molecule.sequence, "modifications": modifications}
    return {molecule.kind: {"id": molecule.chains, **what}}


def require_alike_copies(target: Target) -> None:
    """Boltz would give all chains of one sequence the modifications of the first, without a word."""
    first: Dict[object, Molecule] = {}
    for molecule in target.molecules:
        other = first.setdefault((molecule.kind, molecule.sequence), molecule)
        if other.modifications != molecule.modifications:
            sys.exit(
                f"error: Boltz cannot modify chains {other.chains[0]} and {molecule.chains[0]} of {target.name}"
                " differently, since they have one sequence; choose another --engine"
            )


def write_alignments(job: str, folders: Dict[str, Path]) -> Dict[str, Path]:
    """Writes a CSV file for each sequence. Rows with the same key are paired, and -1 is no key."""
    paired = paired_rows(list(folders.values()))[:MOST_PAIRED_ROWS] if len(folders) > 1 else []
    files = {}
    for index, (sequence, folder) in enumerate(folders.items()):
        lines = [f"{key},{row.residues}\n" for key, rows in enumerate(paired) if (row := rows[index])]
        lines += [f"-1,{row.residues}\n" for row in read_alignment(folder / "unpaired.a3m")]
        files[sequence] = WORK / f"{job}.{index}.csv"
        files[sequence].write_text("key,sequence\n" + "".join(lines))
    return files


def wants_affinity(target: Target) -> bool:
    return any("affinity" in entry for entry in (target.own_input or {}).get("properties") or [])


class Boltz(Engine):
    library = "PyTorch"

    def groups(self, targets: List[Target]) -> List[List[Target]]:
        """If one target asks for an affinity, Boltz crashes on those that do not."""
        return [[target for target in targets if wants_affinity(target) == wants] for wants in (False, True)]

    def prepare(self, targets: List[Target]) -> List[str]:
        for target in targets:
            write_json(INPUTS / f"{target.job}.yaml", self.job_of(target))  # JSON is YAML
        os.environ.setdefault("NUMBA_CACHE_DIR", os.path.abspath("tmp/numba"))
        cache = self.link_weights(any(map(wants_affinity, targets)))
        flags = ["--out_dir", str(OUTPUTS), "--cache", str(cache), "--accelerator", self.prediction.device]
        # It would start a process for each of the machine's CPUs.
        flags += ["--preprocessing-threads", os.environ.get("OMP_NUM_THREADS", "1")]
        flags += self.command[2:]
        if b'"--no_trifast"' in package_file("boltz", "main.py"):  # its name in release 2.0
            flags = ["--no_trifast" if flag == "--no_kernels" else flag for flag in flags]
        return [*self.command[:2], str(INPUTS), *flags]

    def job_of(self, target: Target) -> Json:
        require_alike_copies(target)
        job: Json = copy.deepcopy(target.own_input or {"sequences": list(map(entity, target.molecules))})
        proteins = [entry["protein"] for entry in job["sequences"] if "protein" in entry]
        lacking = [protein for protein in proteins if not protein.get("msa")]
        folders = {protein["sequence"]: target.alignments()[protein["sequence"]] for protein in lacking}
        files = write_alignments(target.job, folders)
        for protein in lacking:
            protein["msa"] = str(files[protein["sequence"]])

        sequences = {chain: protein.sequence for protein in target.proteins() for chain in protein.chains}
        for matches in assign_chains(self.prediction.templates, sequences):
            file = write_template(WORK / "templates", list(matches.values()), list(matches))
            template = {"cif": str(file), "chain_id": list(matches), "template_id": list(matches)}
            job["templates"] = (job.get("templates") or []) + [template]
        return job

    def link_weights(self, needs_affinity: bool) -> Path:
        cache = WORK / "weights"
        for name in ["boltz2_conf.ckpt", "mols"] + ["boltz2_aff.ckpt"] * needs_affinity:
            make_link(cache / name, self.find_weights(name)[0])
        # It downloads each of these that is missing, even if it has no use for it.
        for name in ["mols.tar"] + ["boltz2_aff.ckpt"] * (not needs_affinity):
            (cache / name).touch()
        return cache

    def output_folder(self, target: Target) -> Path:
        return OUTPUTS / f"boltz_results_{INPUTS.name}/predictions" / target.job

    def is_finished(self, target: Target) -> bool:
        folder = self.output_folder(target)
        if wants_affinity(target):  # which it predicts after all the structures
            return is_whole_json(folder / f"affinity_{target.job}.json")
        samples = int(self.flag("--diffusion_samples") or 1)
        last = [f"pde_{target.job}_model_{rank}.npz" for rank in range(samples)]
        last += [f"embeddings_{target.job}.npz"] * ("--write_embeddings" in self.command)
        return all(zipfile.is_zipfile(folder / name) for name in last)

    def results(self, target: Target) -> List[Path]:
        return [file for file in super().results(target) if file.name != f"pre_affinity_{target.job}.npz"]
