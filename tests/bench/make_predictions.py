"""Writes 25 models of 5,000 residues to the current folder, as each of four engines would.

The 25 are links to one file of each kind, so that they fit on the disk and in the page cache.
"""
import os
import pickle
from pathlib import Path

import numpy

CHAINS, LENGTH, MODELS = "ABCDEFGHIJ", 500, 25
ATOMS = ["N", "CA", "C", "O", "CB", "CG", "CD1", "CD2"]
COLUMNS = ("group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_entity_id "
           "label_seq_id pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv auth_seq_id "
           "auth_asym_id pdbx_PDB_model_num").split()

random = numpy.random.default_rng(0)


def write_structures() -> None:
    """Each chain fills a block as densely as a protein would, and touches its neighbours."""
    pdb: list[str] = []
    cif = ["data_model", "loop_"] + ["_atom_site." + column for column in COLUMNS]
    for c, chain in enumerate(CHAINS):
        for r in range(LENGTH):
            centre = 5.2 * numpy.array([8 * (c % 5) + r % 8, 8 * (c // 5) + r // 8 % 8, r // 64])
            for atom in ATOMS:
                x, y, z = centre + random.uniform(-1.6, 1.6, 3)
                serial, plddt = len(pdb) + 1, random.uniform(30, 95)
                pdb.append(f"ATOM  {serial:5}  {atom:3} LEU {chain}{r + 1:4}    {x:8.3f}{y:8.3f}{z:8.3f}"
                           f"  1.00{plddt:6.2f}           {atom[0]}")
                cif.append(f"ATOM {serial} {atom[0]} {atom} . LEU {chain} 1 {r + 1} ? {x:.3f} {y:.3f} {z:.3f} "
                           f"1.00 {plddt:.2f} {r + 1} {chain} 1")
    Path("model.pdb").write_text("\n".join(pdb) + "\nEND\n")
    Path("model.cif").write_text("\n".join(cif) + "\n#\n")


def write_confidences() -> None:
    size = len(CHAINS) * LENGTH
    pae = random.uniform(0.3, 31.7, (size, size))
    spelled = numpy.array([repr(hundredths / 100) for hundredths in range(3200)], object)
    matrix = "[" + ", ".join("[" + ", ".join(spelled[(100 * row).astype(int)]) + "]" for row in pae) + "]"
    Path("scores.json").write_text('{"pae": ' + matrix + ', "ptm": 0.5, "iptm": 0.5}')
    matrix = matrix.replace(" ", "")
    Path("full_data.json").write_text('{"contact_probs": ' + matrix + ', "pae": ' + matrix + "}")
    Path("result.pkl").write_bytes(pickle.dumps({"predicted_aligned_error": pae}, 4))
    numpy.savez_compressed("pae.npz", pae=pae.astype("f4"))


write_structures()
write_confidences()
for engine, links in {
    "colabfold": {"model.pdb": "job_unrelaxed_rank_{:03}_m.pdb", "scores.json": "job_scores_rank_{:03}_m.json"},
    "alphafold2": {"model.pdb": "unrelaxed_model_{}.pdb", "result.pkl": "result_model_{}.pkl"},
    "alphafold3": {"model.cif": "job_model_{}.cif", "full_data.json": "job_full_data_{}.json"},
    "boltz": {"model.cif": "job_model_{}.cif", "pae.npz": "pae_job_model_{}.npz"},
}.items():
    os.mkdir(engine)
    for source, name in links.items():
        for index in range(MODELS):
            os.link(source, Path(engine, name.format(index)))
