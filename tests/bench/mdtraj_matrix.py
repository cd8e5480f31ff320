"""The peer for the RMSD matrix: mdtraj_matrix.py TOPOLOGY TRAJECTORY OUT."""
import sys

import mdtraj
import numpy

topology = mdtraj.load_topology(sys.argv[1])
backbone = topology.select("protein and name N CA C")
frames = mdtraj.load(sys.argv[2], top=topology, atom_indices=backbone)
frames.center_coordinates()
rows = [mdtraj.rmsd(frames, frames, i, precentered=True) for i in range(len(frames))]
numpy.save(sys.argv[3], numpy.array(rows))
