"""mdtraj_peer.py matrix|dssp GRO XTC: what molrun is timed on, as a user of MDTraj would do it."""
import sys

import mdtraj
import numpy

work, structure, trajectory = sys.argv[1:]
topology = mdtraj.load_topology(structure)
atoms = topology.select("protein and name N CA C" if work == "matrix" else "protein")
frames = mdtraj.load(trajectory, top=topology, atom_indices=atoms)
if work == "matrix":
    frames.center_coordinates()
    numpy.save("matrix.npy", [mdtraj.rmsd(frames, frames, i, precentered=True) for i in range(len(frames))])
else:
    numpy.save("dssp.npy", mdtraj.compute_dssp(frames, simplified=False))
