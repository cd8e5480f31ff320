sequences:
  - protein: {id: [A, B], sequence: MKTS, msa: empty}
  - ligand: {id: C, smiles: CCO}
properties:
  - affinity: {binder: C}
