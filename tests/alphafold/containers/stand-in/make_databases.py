"""make_databases.py FOLDER old|new SEQUENCE...: databases of their mutants, laid out as before 2.3 or since."""
import random
import subprocess
import sys
import tempfile
from pathlib import Path

root, is_new, seeds = Path(sys.argv[1]), sys.argv[2] == "new", sys.argv[3:]
random.seed(1)


def write(name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


def relatives(seed, count):
    for i in range(count):
        mutant = "".join(random.choice("ACDEFGHIKLMNPQRSTVWY") if random.random() < 0.25 else x for x in seed)
        yield f">{seed[:5]}_{i} a relative\n{mutant}\n"


def write_hh(prefix, alignments):
    entries = {"a3m": alignments, "hhm": []}
    for alignment in entries["a3m"]:
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(alignment)
            file.flush()
            entries["hhm"].append(
                subprocess.check_output(["hhmake", "-i", file.name, "-o", "stdout", "-v", "0"], text=True)
            )
    for kind, texts in entries.items():
        starts = [sum(len(text) + 1 for text in texts[:i]) for i in range(len(texts))]
        write(f"{prefix}_{kind}.ffdata", "".join(text + "\0" for text in texts))
        write(
            f"{prefix}_{kind}.ffindex",
            "".join(f"e{i}\t{at}\t{len(texts[i]) + 1}\n" for i, at in enumerate(starts)),
        )
    subprocess.run(
        [
            "/usr/libexec/hhsuite/cstranslate-plain",
            "-f",
            "-x",
            "0.3",
            "-c",
            "4",
            "-I",
            "a3m",
            "-i",
            f"{root / prefix}_a3m",
            "-o",
            f"{root / prefix}_cs219",
        ],
        check=True,
        stdout=subprocess.DEVNULL,
    )


for name, count in {
    "uniref90/uniref90.fasta": 40,
    f"mgnify/mgy_clusters_{'2022_05' if is_new else '2018_12'}.fa": 600,
    "small_bfd/bfd-first_non_consensus_sequences.fasta": 5,
    "uniprot/uniprot.fasta": 5,
}.items():
    write(name, "".join(record for seed in seeds for record in relatives(seed, count)))
for prefix in (
    "bfd/bfd_metaclust_clu_complete_id30_c90_final_seq.sorted_opt",
    "uniref30/UniRef30_2021_03" if is_new else "uniclust30/uniclust30_2018_08/uniclust30_2018_08",
):
    write_hh(prefix, ["".join(relatives(seed, 4)) for seed in seeds])
# Too short to be anything's template.
write_hh("pdb70/pdb70", [">0000_A a peptide\nWWCHWW\n"])
write("pdb_seqres/pdb_seqres.txt", ">0000_A mol:protein length:6  PEPTIDE\nWWCHWW\n")
write("pdb_mmcif/obsolete.dat", "")
write("pdb_mmcif/mmcif_files/0000.cif", "")
for suffix in ("", "_ptm", "_multimer_v3" if is_new else "_multimer_v2"):
    for model in range(1, 6):
        write(f"params/params_model_{model}{suffix}.npz", "no weights")
