"""AlphaFold 2, from release 2.1 on."""
import os
import string
import sys
from pathlib import Path
from typing import List

from alignments import read_alignment, write_a3m, write_stockholm
from prediction import INPUTS, OUTPUTS, Engine, Target, is_whole_json, make_link

CHAIN_IDS = string.ascii_uppercase + string.ascii_lowercase + string.digits


class AlphaFold(Engine):
    stops_at_failure = True

    def prepare(self, targets: List[Target]) -> List[str]:
        self.require_plain_proteins(targets)
        if self.prediction.templates:
            sys.exit("error: AlphaFold 2 takes no templates of your own; use --engine colabfold")
        if Path("/opt/hhsuite").is_dir():
            os.environ.setdefault("HHLIB", "/opt/hhsuite")
        files = ",".join(str(self.write_input(target)) for target in targets)
        script, *flags = self.command
        flags += self.pass_over_absent_templates()
        return [sys.executable, "-B", script, f"--fasta_paths={files}", f"--output_dir={OUTPUTS}", *flags]

    def write_input(self, target: Target) -> Path:
        sequences = [protein.sequence for protein in target.molecules for _ in protein.chains]
        fasta = (Path() if len(self.prediction.targets) == 1 else INPUTS) / f"{target.job}.fasta"
        fasta.write_text("".join(f">{chain}\n{sequence}\n" for chain, sequence in zip(CHAIN_IDS, sequences)))
        for sequence, source in target.alignments().items():
            folder = self.output_folder(target) / "msas"
            if self.flag("--model_preset") == "multimer":
                folder /= CHAIN_IDS[sequences.index(sequence)]
            folder.mkdir(parents=True)
            for file in source.glob("*_hits.*"):
                make_link(folder / file.name, file)
            self.add_missing_alignments(source, folder, len(set(sequences)) > 1)
        return fasta

    def add_missing_alignments(self, source: Path, folder: Path, is_heteromer: bool) -> None:
        """AlphaFold would search for each file that it does not find."""
        if is_heteromer and not (folder / "uniprot_hits.sto").exists():
            write_stockholm(folder / "uniprot_hits.sto", read_alignment(source / "pairing.a3m"))
        if (folder / "uniref90_hits.sto").exists():
            return
        # It reads 10,000 rows of UniRef90's, with which it looks for templates, and all of BFD's.
        rows = read_alignment(source / "unpaired.a3m")
        write_stockholm(folder / "uniref90_hits.sto", rows[:10000])
        write_stockholm(folder / "mgnify_hits.sto", rows[:1])
        rest = rows[:1] + rows[10000:]
        if self.flag("--db_preset") == "reduced_dbs":
            write_stockholm(folder / "small_bfd_hits.sto", rest)
        else:
            database = "uniclust" if self.flag("--uniclust30_database_path") else "uniref"
            write_a3m(folder / f"bfd_{database}_hits.a3m", rest)

    def pass_over_absent_templates(self) -> List[str]:
        """AlphaFold 2 crashes on a hit that has no mmCIF file, but skips one that the PDB has withdrawn.

        Returns the flag for a list of obsolete entries that fits the files, unless the given one does.
        """
        present = {name[:-4] for name in os.listdir(self.flag("--template_mmcif_dir"))}
        seqres = self.flag("--pdb_seqres_database_path")
        with open(seqres or f"{self.flag('--pdb70_database_path')}_cs219.ffindex", errors="replace") as lines:
            known = {line.lstrip(">")[:4].lower() for line in lines if not seqres or " mol:protein" in line}
        obsolete = Path(self.flag("--obsolete_pdbs_path") or "").read_text().lower().splitlines()
        before = {line[20:24]: line[29:33].strip() for line in obsolete if line.startswith("obslte")}
        successors = dict(before)  # an empty one for an entry that was withdrawn
        absent = 0
        for entry in known:
            if successors.get(entry, entry) in present or successors.get(entry) == "":
                continue
            if entry in present:
                del successors[entry]
            else:
                successors[entry] = ""
                absent += 1
        if successors == before:
            return []
        if absent:
            print(f"warning: {absent} entries of the PDB have no mmCIF file, and are no templates", flush=True)
        rows = (f"OBSLTE    01-JAN-00 {old}     {new}".strip() for old, new in successors.items())
        Path("tmp/obsolete.dat").write_text("\n".join(rows) + "\n")
        return ["--obsolete_pdbs_path=tmp/obsolete.dat"]

    def is_finished(self, target: Target) -> bool:
        folder = self.output_folder(target)
        if not is_whole_json(folder / "timings.json"):
            return False
        # Since release 2.3, one more file follows a relaxation.
        has_more = any(folder.glob("relaxed_*")) and b"relax_metrics.json" in Path(self.command[0]).read_bytes()
        return not has_more or is_whole_json(folder / "relax_metrics.json")

    def results(self, target: Target) -> List[Path]:
        folder = self.output_folder(target)
        files = [file for file in folder.glob("*") if file.is_file() and file.name != "features.pkl"]
        return files + list(folder.rglob("pdb_hits.*"))  # the templates that it found
