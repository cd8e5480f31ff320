"""AlphaFold 3, as far as its flags and its files go."""
import json
from pathlib import Path

from absl import app, flags

import network

FLAGS = flags.FLAGS
for name in "json_path input_dir output_dir model_dir db_dir jackhmmer_n_cpu nhmmer_n_cpu".split():
    flags.DEFINE_string(name, None, "")
flags.DEFINE_string("max_template_date", "2021-09-30", "")
flags.DEFINE_enum("flash_attention_implementation", "triton", ["triton", "cudnn", "xla"], "")
flags.DEFINE_enum("jax_backend", "gpu", ["cpu", "gpu"], "")
flags.DEFINE_integer("num_diffusion_samples", 5, "")
flags.DEFINE_integer("num_seeds", None, "", lower_bound=1)
flags.DEFINE_boolean("run_inference", True, "")
flags.DEFINE_boolean("run_data_pipeline", True, "")

COLUMNS = (
    "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_entity_id "
    "label_seq_id pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv auth_seq_id auth_asym_id "
    "pdbx_PDB_model_num"
)
KEYS = {"name", "modelSeeds", "sequences", "dialect", "version"}
MODIFICATION_KEYS = {"protein": ("ptmPosition", "ptmType")}
SEARCHED = {"protein": ["unpairedMsa", "pairedMsa", "templates"], "rna": ["unpairedMsa"]}


def complete(kind, entity, folder):
    """Reads the files that it names, and searches for what is not set."""
    for owner in entity, *(entity.get("templates") or []):
        for key in [key for key in owner if key.endswith("Path")]:
            path = owner.pop(key)
            owner[key[:-len("Path")]] = path and (folder / path).read_text()
    for key in SEARCHED.get(kind, []):
        if entity.get(key) is None:
            if not FLAGS.run_data_pipeline:
                raise ValueError(f"{kind} chain {entity['id']} is missing {key}.")
            (Path(FLAGS.db_dir) / "uniref90_2022_05.fa").read_bytes()
            print(f"searched for {key} of {entity['id']}")
            entity[key] = [] if key == "templates" else f">query\n{entity['sequence']}\n"


def chains_of(job):
    for [(kind, entity)] in (entry.items() for entry in job["sequences"]):
        for chain_id in [entity["id"]] if isinstance(entity["id"], str) else entity["id"]:
            assert chain_id.isalpha() and chain_id.isupper()
            if kind == "ligand":
                yield network.Chain(chain_id, kind, entity.get("ccdCodes") or [f"LIG_{chain_id}"])
                continue
            where, what = MODIFICATION_KEYS.get(kind, ("basePosition", "modificationType"))
            changes = [(change[where], change[what]) for change in entity.get("modifications", [])]
            yield network.polymer(chain_id, kind, entity["sequence"], changes)


def write_model(folder, name, atoms, rank):
    folder.mkdir(exist_ok=True)
    tokens, best = network.tokens(atoms), 95 - rank / 2
    (folder / f"{name}_model.cif").write_text(network.mmcif(name, COLUMNS, atoms, best))
    iptm = 0.7 if atoms[0].chain != atoms[-1].chain else None
    summary = {"ptm": 0.9, "iptm": iptm, "ranking_score": (0.74 if iptm else 0.9) - rank / 100}
    (folder / f"{name}_summary_confidences.json").write_text(json.dumps(summary))
    confidences = {
        "atom_chain_ids": [atom.chain for atom in atoms],
        "atom_plddts": [network.plddt(atom, best) for atom in atoms],
        "pae": [[2.0] * len(tokens)] * len(tokens),
        "token_chain_ids": [token.chain for token in tokens],
        "token_res_ids": [token.number for token in tokens],
    }
    (folder / f"{name}_confidences.json").write_text(json.dumps(confidences))
    return summary["ranking_score"]


def predict(job, out):
    if not network.fits_in_memory(next(iter(job["sequences"][0].values())).get("sequence", "")):
        raise RuntimeError("RESOURCE_EXHAUSTED: Out of memory")
    atoms, seeds, rows = network.helices(list(chains_of(job))), job["modelSeeds"], []
    if FLAGS.num_seeds is not None:
        if FLAGS.num_seeds <= 1 or len(seeds) != 1:
            raise ValueError("Number of seeds must be greater than 1, and the input must have one.")
        seeds = range(seeds[0], seeds[0] + FLAGS.num_seeds)
    for seed in seeds:
        for sample in range(FLAGS.num_diffusion_samples):
            name = f"seed-{seed}_sample-{sample}"
            rows.append(f"{seed},{sample},{write_model(out / name, f'{out.name}_{name}', atoms, len(rows))}\n")
    write_model(out, out.name, atoms, 0)
    (out / f"{out.name}_ranking_scores.csv").write_text("seed,sample,ranking_score\n" + "".join(rows))


def main(argv):
    if FLAGS.run_inference:
        (Path(FLAGS.model_dir) / "af3.bin.zst").read_bytes()
        network.load()
    for file in sorted(Path(FLAGS.input_dir).glob("*.json")) if FLAGS.input_dir else [Path(FLAGS.json_path)]:
        job = json.loads(file.read_text())
        assert set(job) - {"bondedAtomPairs", "userCCD", "userCCDPath"} == KEYS and job["modelSeeds"]
        out = Path(FLAGS.output_dir) / job["name"]
        if out.exists() and any(out.iterdir()):
            out = out.with_name(out.name + "_20260101_000000")
        out.mkdir(parents=True, exist_ok=True)
        for [(kind, entity)] in (entry.items() for entry in job["sequences"]):
            complete(kind, entity, file.parent)
        (out / f"{out.name}_data.json").write_text(json.dumps(job))
        if FLAGS.run_inference:
            predict(job, out)


app.run(main)
