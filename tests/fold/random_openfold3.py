"""random_openfold3.py FOLDER: a small OpenFold3 with random parameters, written by the Python that has it.

The runner.yml beside them gives the network's shape.
"""
import json
import sys
from pathlib import Path

import torch
from openfold3.projects.of3_all_atom.model import OpenFold3
from openfold3.projects.of3_all_atom.project_entry import ModelUpdate, OF3ProjectEntry

ONE = {"no_blocks": 1}
ARCHITECTURE = {
    "shared": {"num_recycles": 0, "diffusion": {"no_full_rollout_steps": 4}},
    "template": {"template_pair_stack": ONE},
    "msa": {"msa_module": ONE},
    "pairformer": ONE,
    "diffusion_module": {"diffusion_transformer": ONE},
    "heads": {"pairformer_embedding": {"pairformer": ONE}},
}


def main():
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True)
    update = {"presets": ["predict"], "custom": {"architecture": ARCHITECTURE}}
    torch.manual_seed(0)
    network = OpenFold3(OF3ProjectEntry().get_model_config_with_update(ModelUpdate(**update)))
    torch.save(network.state_dict(), folder / "random.pt")
    (folder / "runner.yml").write_text(json.dumps({"model_update": update}))


if __name__ == "__main__":
    main()
