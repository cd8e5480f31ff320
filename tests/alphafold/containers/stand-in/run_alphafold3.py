"""AlphaFold 3, as far as its flags and its files go."""
import json
from pathlib import Path

from absl import app, flags

import stand_in

FLAGS = flags.FLAGS
for name in "json_path output_dir model_dir db_dir jackhmmer_n_cpu nhmmer_n_cpu".split():
    flags.DEFINE_string(name, None, "")
flags.DEFINE_enum("flash_attention_implementation", "triton", ["triton", "cudnn", "xla"], "")
flags.DEFINE_boolean("run_inference", True, "")
flags.DEFINE_boolean("run_data_pipeline", True, "")

COLUMNS = (
    "id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_seq_id Cartn_x Cartn_y "
    "Cartn_z occupancy B_iso_or_equiv auth_seq_id"
)


def main(argv):
    job = json.loads(Path(FLAGS.json_path).read_text())
    assert set(job) == {"name", "modelSeeds", "sequences", "dialect", "version"} and job["modelSeeds"]
    proteins = [entry["protein"] for entry in job["sequences"]]
    out = Path(FLAGS.output_dir) / job["name"]
    if out.exists() and any(out.iterdir()):
        out = out.with_name(out.name + "_20260101_000000")
    out.mkdir(parents=True, exist_ok=True)
    if FLAGS.run_data_pipeline:
        for protein in proteins:
            source = protein.pop("unpairedMsaPath", Path(FLAGS.db_dir) / "uniref90_2022_05.fa")
            protein["unpairedMsa"] = Path(source).read_text()
    (out / f"{out.name}_data.json").write_text(json.dumps(job))
    if not FLAGS.run_inference:
        return
    assert all(protein["unpairedMsa"] for protein in proteins)
    (Path(FLAGS.model_dir) / "af3.bin.zst").read_bytes()
    atoms = stand_in.helices([protein["sequence"] for protein in proteins], 95).splitlines()[:-1]
    rows = [f"{a[6:11]} C CA . {a[17:22]} {a[22:26]} {a[30:66]} {a[22:26]}\n" for a in atoms]
    head = "data_model\nloop_\n" + "".join(f"_atom_site.{column}\n" for column in COLUMNS.split())
    (out / f"{out.name}_model.cif").write_text(head + "".join(rows))
    (out / f"{out.name}_summary_confidences.json").write_text(
        '{"ptm": 0.9, "iptm": 0.7, "ranking_score": 0.74}'
    )


app.run(main)
