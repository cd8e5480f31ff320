"""make_databases.py FOLDER old|new|alphafold3 SEQUENCE...: databases of their mutants.

They are laid out as by AlphaFold before 2.3, since 2.3, or as by AlphaFold 3.
"""
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SPECIES = ["HUMAN", "MOUSE", "YEAST", "ECOLI", "9BACT"]
# Too short to be anything's template.
PEPTIDE = ">0000_A mol:protein length:6  PEPTIDE\nWWCHWW\n"
root, layout, seeds = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
is_new = layout == "new"
random.seed(1)


def write(name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


def mutant(seed):
    return "".join(random.choice("ACDEFGHIKLMNPQRSTVWY") if random.random() < 0.25 else x for x in seed)


def relatives(seed, count):
    return [f">{seed[:5]}_{i} a relative\n{mutant(seed)}\n" for i in range(count)]


def write_relatives(name, count):
    write(name, "".join(record for seed in seeds for record in relatives(seed, count)))


def write_uniprot(name):
    """Every seed has one relative in each species, so that any two seeds can be paired."""
    records = []
    for seed in seeds:
        for species in SPECIES:
            accession = f"A0A{len(records):07}"
            records.append(f">tr|{accession}|{accession}_{species} a relative\n{mutant(seed)}\n")
    write(name, "".join(records))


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


if layout == "alphafold3":
    write_relatives("uniref90_2022_05.fa", 40)
    write_relatives("mgy_clusters_2022_05.fa", 600)
    write_relatives("bfd-first_non_consensus_sequences.fasta", 5)
    write_uniprot("uniprot_all_2021_04.fa")
    for name in (
        "nt_rna_2023_02_23_clust_seq_id_90_cov_80_rep_seq",
        "rfam_14_9_clust_seq_id_90_cov_80_rep_seq",
        "rnacentral_active_seq_id_90_cov_80_linclust",
    ):
        write(f"{name}.fasta", ">hairpin\nGGGCGCAAGCCUAUGCGCUUCGGCGCAUAGGCUUGCGCCC\n")
    write("pdb_seqres_2022_09_28.fasta", PEPTIDE)
    write("mmcif_files/0000.cif", "")
    sys.exit()

write_relatives("uniref90/uniref90.fasta", 40)
write_relatives(f"mgnify/mgy_clusters_{'2022_05' if is_new else '2018_12'}.fa", 600)
write_relatives("small_bfd/bfd-first_non_consensus_sequences.fasta", 5)
write_uniprot("uniprot/uniprot.fasta")
for prefix in (
    "bfd/bfd_metaclust_clu_complete_id30_c90_final_seq.sorted_opt",
    "uniref30/UniRef30_2021_03" if is_new else "uniclust30/uniclust30_2018_08/uniclust30_2018_08",
):
    write_hh(prefix, ["".join(relatives(seed, 4)) for seed in seeds])
write_hh("pdb70/pdb70", [">0000_A a peptide\nWWCHWW\n"])
write("pdb_seqres/pdb_seqres.txt", PEPTIDE)
write("pdb_mmcif/obsolete.dat", "")
write("pdb_mmcif/mmcif_files/0000.cif", "")
for suffix in ("", "_ptm", "_multimer_v3" if is_new else "_multimer_v2"):
    for model in range(1, 6):
        write(f"params/params_model_{model}{suffix}.npz", "no weights")
