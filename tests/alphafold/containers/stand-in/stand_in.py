"""Refuses what AlphaFold refuses, and also any alignment that AlphaFold would have to search for itself.

In place of inference, it makes each chain a helix.
"""
import json
import os
import string
import subprocess
import tempfile
from pathlib import Path

from absl import app, flags

import network

FLAGS = flags.FLAGS
REQUIRED = [
    "fasta_paths",
    "output_dir",
    "data_dir",
    "uniref90_database_path",
    "mgnify_database_path",
    "template_mmcif_dir",
    "max_template_date",
    "obsolete_pdbs_path",
]


def check_databases(cluster_flag):
    is_multimer, is_reduced = FLAGS.model_preset == "multimer", FLAGS.db_preset == "reduced_dbs"
    wanted = {
        "small_bfd_database_path": is_reduced,
        "bfd_database_path": not is_reduced,
        cluster_flag: not is_reduced,
        "pdb70_database_path": not is_multimer,
        "pdb_seqres_database_path": is_multimer,
        "uniprot_database_path": is_multimer,
        **{name: True for name in REQUIRED if name.endswith("_path")},
    }
    for name, is_wanted in wanted.items():
        path = FLAGS[name].value
        if bool(path) != is_wanted:
            raise ValueError(f"{name} must {'be' if is_wanted else 'not be'} set")
        if path and not os.path.exists(path) and not os.path.exists(path + "_a3m.ffdata"):
            raise ValueError(f"Could not find database {path}")


def check_alignments(chains, folder, bfd_file):
    assert FLAGS.use_precomputed_msas
    names = [
        "uniref90_hits.sto",
        "mgnify_hits.sto",
        "small_bfd_hits.sto" if FLAGS.db_preset == "reduced_dbs" else bfd_file,
    ]
    for chain in set(chains):
        inner = folder / chr(ord("A") + chains.index(chain)) if FLAGS.model_preset == "multimer" else folder
        for name in names + ["uniprot_hits.sto"] * (len(set(chains)) > 1):
            lines = (inner / name).read_text().splitlines()
            rows = [line.split() for line in lines if line.strip() and line[0] not in "#/"]
            first = lines[1] if name.endswith("a3m") else "".join(x[1] for x in rows if x[0] == rows[0][0])
            assert first.replace("-", "") == chain, f"{inner / name} is of another sequence"


def read_templates(alignment):
    """As a multimer's search for them goes, with the real programs."""
    subprocess.run(["hmmbuild", "--hand", "--amino", "-o", os.devnull, "tmp/hmm", alignment], check=True)
    search = ["hmmsearch", "-o", os.devnull, "--tblout", "tmp/hits", "tmp/hmm", FLAGS.pdb_seqres_database_path]
    subprocess.run(search, check=True)
    lines = Path(FLAGS.obsolete_pdbs_path).read_text().lower().splitlines()
    obsolete = {line[20:24]: line[29:33] for line in lines}
    for hit in (line[:4] for line in Path("tmp/hits").read_text().splitlines() if line[0] != "#"):
        if obsolete.get(hit) != "":
            print("template", (Path(FLAGS.template_mmcif_dir) / f"{obsolete.get(hit, hit)}.cif").read_text())


def helices(chains, plddt):
    polymers = [network.polymer(name, "protein", chain) for name, chain in zip(string.ascii_uppercase, chains)]
    return network.pdb(network.helices(polymers), plddt)


def predict(fasta, suffix, cluster_flag, relax_flag):
    is_multimer = FLAGS.model_preset == "multimer"
    chains = [line for line in fasta.read_text().split() if not line.startswith(">")]
    if len(chains) > 1 and not is_multimer:
        raise ValueError("More than one input sequence found")
    if "X" in "".join(chains) and FLAGS[relax_flag].value not in ("none", False):
        raise ValueError("Amber minimization can only be performed on proteins with well-defined residues.")
    out = Path(FLAGS.output_dir) / fasta.stem
    check_alignments(chains, out / "msas", f"bfd_{cluster_flag.split('30')[0]}_hits.a3m")
    if is_multimer:
        read_templates(out / "msas/A/uniref90_hits.sto")
    (out / "features.pkl").touch()
    if not network.fits_in_memory(chains[0]):
        raise RuntimeError("RESOURCE_EXHAUSTED: Out of memory")

    suffix = suffix if is_multimer else "_ptm" if FLAGS.model_preset == "monomer_ptm" else ""
    size, scores = len("".join(chains)), {}
    for model in range(1, 6):
        (Path(FLAGS.data_dir) / f"params/params_model_{model}{suffix}.npz").read_bytes()
        for repeat in range(FLAGS.num_multimer_predictions_per_model if is_multimer else 1):
            name = f"model_{model}{suffix}_pred_{repeat}"
            scores[name] = 90 + model - repeat / 10
            (out / f"unrelaxed_{name}.pdb").write_text(helices(chains, scores[name]))
            (out / f"pae_{name}.json").write_text(
                json.dumps([{"predicted_aligned_error": [[2] * size] * size}])
            )
    order = sorted(scores, key=scores.get, reverse=True)
    for rank, name in enumerate(order):
        (out / f"ranked_{rank}.pdb").write_text(helices(chains, scores[name]))
    (out / "ranking_debug.json").write_text(
        json.dumps({"iptm+ptm" if is_multimer else "plddts": scores, "order": order})
    )
    (out / "timings.json").write_text('{"features": 1.0}')


def predict_all(suffix, cluster_flag, relax_flag):
    check_databases(cluster_flag)
    print("temporary files go to", tempfile.gettempdir())
    network.load()
    for fasta in FLAGS.fasta_paths.split(","):
        predict(Path(fasta), suffix, cluster_flag, relax_flag)


def run(suffix, cluster_flag, relax_flag, repeats_flag, *switches):
    for name in (
        REQUIRED
        + [cluster_flag]
        + [f"{x}_database_path" for x in "bfd small_bfd uniprot pdb70 pdb_seqres".split()]
    ):
        flags.DEFINE_string(name, None, "")
    flags.DEFINE_enum("db_preset", "full_dbs", ["full_dbs", "reduced_dbs"], "")
    flags.DEFINE_enum("model_preset", "monomer", ["monomer", "monomer_casp14", "monomer_ptm", "multimer"], "")
    for name in ("use_precomputed_msas", "use_gpu_relax", *switches):
        flags.DEFINE_boolean(name, None, "")
    flags.DEFINE_integer("random_seed", None, "")
    flags.DEFINE_integer(repeats_flag, 5, "")
    if relax_flag == "run_relax":
        flags.DEFINE_boolean(relax_flag, True, "")
    else:
        flags.DEFINE_enum(relax_flag, "best", ["all", "best", "none"], "")
    flags.mark_flags_as_required(REQUIRED + ["use_gpu_relax"])
    app.run(lambda argv: predict_all(suffix, cluster_flag, relax_flag))
