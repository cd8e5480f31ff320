"""random_colabfold.py FOLDER: random parameters for ColabFold, written by the Python that has ColabFold.

Its network has a fixed size. Only the shapes are traced, since compiling the initialiser would take minutes.
"""
import os
import sys
from pathlib import Path

import jax
import numpy as np
from alphafold.model import config, model
from colabfold import batch

SEQUENCES = ["MQIFVKTL", "GSHMLEDP"]


def shapes_of(kind):
    is_multimer = "multimer" in kind
    settings = config.model_config(f"model_1_{kind}")  # the first has all the parts that the others have
    evoformer = settings.model.embeddings_and_evoformer
    for stack in evoformer.evoformer, evoformer.template.template_pair_stack:
        stack.triangle_multiplication_incoming.fuse_projection_weights = True
        stack.triangle_multiplication_outgoing.fuse_projection_weights = True
    settings.model.stop_at_score, settings.model.rank_by = 100.0, "plddt"
    runner = model.RunModel(settings)

    sequences = SEQUENCES[:1 + is_multimer]
    alignments = [f">query\n{sequence}\n" for sequence in sequences]
    templates = [batch.mk_mock_template(sequence) for sequence in sequences]
    features, _ = batch.generate_input_feature(
        sequences, [1] * len(sequences), alignments, alignments, templates, is_multimer, kind, max_seq=512
    )
    if not is_multimer:
        features = {name: value[:1] for name, value in runner.process_features(features, 0).items()}
    size = len("".join(sequences))
    recycled = {"prev_msa_first_row": (size, 256), "prev_pair": (size, size, 128), "prev_pos": (size, 37, 3)}
    features["prev"] = {name: np.zeros(shape, np.float16) for name, shape in recycled.items()}
    return jax.eval_shape(runner.init, jax.random.PRNGKey(0), features)


def main():
    folder = Path(sys.argv[1], "params")
    folder.mkdir(parents=True)
    random = np.random.default_rng(0)
    for kind in "ptm", "multimer_v3":
        parameters = {
            f"{scope}//{name}": random.standard_normal(array.shape, np.float32) * 0.02 + (name == "scale")
            for scope, arrays in shapes_of(kind).items()
            for name, array in arrays.items()
        }
        first = folder / f"params_model_1_{kind}.npz"
        np.savez(first, **parameters)
        for number in range(2, 6):
            os.link(first, folder / f"params_model_{number}_{kind}.npz")


if __name__ == "__main__":
    main()
