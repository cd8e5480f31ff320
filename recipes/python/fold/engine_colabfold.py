"""ColabFold. It always gets an a3m file, since it would send a FASTA file's sequences to a public server."""
import re
import string
import sys
from pathlib import Path
from typing import Dict, List, Optional

from alignments import Row, paired_rows, read_alignment
from prediction import INPUTS, OUTPUTS, WORK, Engine, Target, make_link
from templates import best_matches, write_template

# Without these beside the parameters, it downloads them.
MARKERS = ["download_finished.txt", *(f"download_complexes_multimer_v{n}_finished.txt" for n in (1, 2, 3))]
RESULT = r"_((un)?relaxed|scores|all|single_repr|pair_repr)_(rank_\d+_)?(alphafold2|deepfold).*\..*"
SUMMARY = r"_((coverage|pae|plddt|ext_metrics)\.png|(predicted_aligned_error_v1|template_domain_names)\.json)"


def a3m_of(target: Target) -> str:
    """Each row spans all distinct sequences. Paired rows come first, and the others are filled with gaps."""
    copies: Dict[str, int] = {}
    for protein in target.molecules:
        copies[protein.sequence] = copies.get(protein.sequence, 0) + len(protein.chains)
    folders = [target.alignments()[sequence] for sequence in copies]
    rows: List[List[Optional[Row]]] = paired_rows(folders) if len(folders) > 1 else []
    for index, folder in enumerate(folders):
        for row in read_alignment(folder / "unpaired.a3m"):
            rows.append([row if other == index else None for other in range(len(folders))])

    lengths = ",".join(str(len(sequence)) for sequence in copies)
    lines = [f"#{lengths}\t" + ",".join(map(str, copies.values()))]
    for number, parts in enumerate(rows):
        lines.append(f">{number}")
        # An insertion at the end of one chain would be counted for the next.
        pieces = (part.residues.rstrip(string.ascii_lowercase) if part else None for part in parts)
        lines.append("".join(piece or "-" * len(sequence) for piece, sequence in zip(pieces, copies)))
    return "\n".join(lines) + "\n"


class ColabFold(Engine):
    def prepare(self, targets: List[Target]) -> List[str]:
        self.require_plain_proteins(targets)
        for target in targets:
            (INPUTS / f"{target.job}.a3m").write_text(a3m_of(target))
        flags = ["--data", str(self.link_weights()), *self.template_flags(targets)]
        return [self.command[0], str(INPUTS), str(OUTPUTS), *flags, *self.command[1:]]

    def link_weights(self) -> Path:
        params = WORK / "weights/params"
        files = self.find_weights("params/params_model_*.npz", "params_model_*.npz")
        for name, file in {file.name: file for file in reversed(files)}.items():
            make_link(params / name, file)
        for marker in MARKERS:
            (params / marker).touch()
        return params.parent

    def template_flags(self, targets: List[Target]) -> List[str]:
        folder = WORK / "templates"
        for sequence in {sequence for target in targets for sequence in target.alignments()}:
            for match in best_matches(self.prediction.templates, sequence):
                write_template(folder, [match])
        if folder.is_dir():
            return ["--templates", "--custom-template-path", str(folder)]
        if "--templates" in self.command and not self.flag("--custom-template-path", "--pdb-hit-file"):
            sys.exit("error: ColabFold's --templates would send the sequences to a public server; leave it out")
        return []

    def is_finished(self, target: Target) -> bool:
        return (OUTPUTS / f"{target.job}.done.txt").exists()

    def output_folder(self, target: Target) -> Path:
        return OUTPUTS

    def results(self, target: Target) -> List[Path]:
        pattern = re.compile(f"{target.job}({RESULT}|{SUMMARY})")
        return [file for file in OUTPUTS.glob(f"{target.job}_*") if pattern.fullmatch(file.name)]

    def settings_files(self) -> List[Path]:
        return [OUTPUTS / "config.json", OUTPUTS / "cite.bibtex"]
