"""make_mmseqs_databases.py FOLDER SEQUENCE...: small databases of their mutants, in ColabFold's layout.

Each sequence has 4 clusters of 6 members in each database. In UniRef, member N of every sequence is from
taxon 1000 + N, so that any two sequences share all their species. `mmseqs createindex` adds an index.
"""
import random
import subprocess
import sys
import tempfile
from pathlib import Path

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
CLUSTERS, MEMBERS = 4, 6


def mutant(sequence, share):
    return "".join(random.choice(AMINO_ACIDS) if random.random() < share else x for x in sequence)


def write_database(prefix, name_format, seeds, has_taxonomy):
    tables = {"": [], "_seq": [], "_h": [], "_aln": []}
    taxa = []
    for seed in seeds:
        for cluster in range(CLUSTERS):
            centre, first, length = mutant(seed, 0.2), len(taxa), len(seed)
            tables[""].append((first, centre))
            for key in range(first, first + MEMBERS):
                member, path = centre, f"{length}M"
                if key != first:
                    member = mutant(centre, 0.15)
                if key == first + 1:  # so that alignments have insertions
                    half = length // 2
                    member, path = member[:half] + "GSG" + member[half:], f"{half}M3D{length - half}M"
                ends = (0, length - 1, length, 0, len(member) - 1, len(member))
                tables["_seq"].append((key, member))
                tables["_h"].append((key, name_format.format(key)))
                tables["_aln"].append((first, key, 2 * length, "0.850", "1.000E-20", *ends, path))
                taxa.append(1000 + key % (CLUSTERS * MEMBERS))
    with tempfile.TemporaryDirectory() as folder:
        for suffix, rows in tables.items():
            Path(folder, f"in{suffix}.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
        subprocess.run(["mmseqs", "tsv2exprofiledb", f"{folder}/in", prefix, "-v", "1"], check=True)
    if has_taxonomy:
        Path(f"{prefix}_mapping").write_text("".join(f"{key}\t{taxon}\n" for key, taxon in enumerate(taxa)))


if __name__ == "__main__":
    root = Path(sys.argv[1]).absolute()
    root.mkdir(parents=True, exist_ok=True)
    random.seed(1)
    write_database(root / "uniref30_2302_db", "UniRef100_A0A{:07}", sys.argv[2:], has_taxonomy=True)
    write_database(root / "colabfold_envdb_202108_db", "SRR{:07}_1", sys.argv[2:], has_taxonomy=False)
