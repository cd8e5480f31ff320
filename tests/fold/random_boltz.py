"""random_boltz.py FOLDER: a small Boltz-2 with random parameters, written by the Python that has Boltz.

Its chemical components are the standard residues and a few more, from the dictionary that comes with biotite.
"""
import dataclasses
import pickle
import sys
from pathlib import Path

import pytorch_lightning
import torch
from biotite.interface.rdkit import to_mol
from biotite.structure.info import get_from_ccd, residue
from boltz import main as boltz
from boltz.data.const import canonical_tokens
from boltz.model.models.boltz2 import Boltz2
from omegaconf import OmegaConf
from rdkit import Chem

COMPONENTS = [*canonical_tokens, *"A C G U N DA DC DG DT DN SEP TPO PTR ATP SAH GOL MG ZN".split()]


def write_component(code, folder):
    atoms = residue(code)
    molecule = to_mol(atoms, kekulize=True)
    leaving = get_from_ccd("chem_comp_atom", code, "pdbx_leaving_atom_flag").as_array()
    for atom, name, leaves in zip(molecule.GetAtoms(), atoms.atom_name, leaving):
        atom.SetProp("name", str(name))
        atom.SetProp("leaving_atom", str(int(leaves == "Y")))
    Chem.SanitizeMol(molecule)
    Chem.AssignStereochemistryFrom3D(molecule)
    (folder / f"{code}.pkl").write_bytes(pickle.dumps(Chem.RemoveHs(molecule)))


def write_checkpoint(file, **more):
    """The command line sets the number of blocks in the trunk, so only the widths and the rest can be cut."""
    one_block = {"num_blocks": 1, "num_heads": 2, "v2": True}
    layers = {"atom_encoder": 2, "token_transformer": 2, "atom_decoder": 2}
    affinity_heads = {"token_s": 32, "num_blocks": 1, "num_heads": 2, "activation_checkpointing": False}
    settings = dict(
        atom_s=16, atom_z=8, token_s=32, token_z=16, num_bins=64, atom_feature_dim=388, alpha_pae=1,
        bond_type_feature=True, validate_structure=False, use_templates=True, use_templates_v2=True,
        training_args=OmegaConf.create(
            dict(max_lr=0, weight_decay=0, diffusion_multiplicity=1, recycling_steps=0)
        ),
        validation_args={},
        diffusion_loss_args={},
        embedder_args={"atom_encoder_depth": 1, "atom_encoder_heads": 2},
        template_args={"template_dim": 16, "template_blocks": 1},
        msa_args=dataclasses.asdict(boltz.MSAModuleArgs()),
        pairformer_args=dataclasses.asdict(boltz.PairformerArgsV2()),
        diffusion_process_args=dataclasses.asdict(boltz.Boltz2DiffusionParams()),
        score_model_args={
            **{f"{layer}_depth": 1 for layer in layers},
            **{f"{layer}_heads": heads for layer, heads in layers.items()},
            "conditioning_transition_layers": 1,
        },
        confidence_model_args={"pairformer_args": one_block, "confidence_args": {}},
        affinity_model_args={"pairformer_args": one_block, "transformer_args": affinity_heads},
        **more,
    )
    state = Boltz2(**settings).state_dict()
    version = pytorch_lightning.__version__
    torch.save({"state_dict": state, "hyper_parameters": settings, "pytorch-lightning_version": version}, file)


def main():
    folder = Path(sys.argv[1])
    (folder / "mols").mkdir(parents=True)
    Chem.SetDefaultPickleProperties(Chem.PropertyPickleOptions.AllProps)
    for code in COMPONENTS:
        write_component(code, folder / "mols")
    torch.manual_seed(0)
    write_checkpoint(folder / "boltz2_conf.ckpt")
    write_checkpoint(folder / "boltz2_aff.ckpt", affinity_prediction=True)


if __name__ == "__main__":
    main()
