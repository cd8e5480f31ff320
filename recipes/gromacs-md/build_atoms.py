"""Builds missing side chains, loops and caps. The atoms that the structure has do not move.

PDBFixer places the new atoms from its templates. They are then annealed, with restraints against D-amino acids
and cis peptides, and checked.
"""

import io
import sys
from dataclasses import dataclass, field
from typing import Any, Dict, Iterator, List, Set, Tuple

import numpy
import openmm
from openmm import app, unit
from pdbfixer import PDBFixer
from scipy.spatial import KDTree

Position = List[float]  # in angstroms
Quartet = Tuple[List[int], str]  # four atoms, and the label of their residue

ATTEMPTS = 8
VOLUME = (
    "(x1-x4) * ((y2-y4)*(z3-z4) - (z2-z4)*(y3-y4)) + (y1-y4) * ((z2-z4)*(x3-x4) - (x2-x4)*(z3-z4)) + "
    "(z1-z4) * ((x2-x4)*(y3-y4) - (y2-y4)*(x3-x4))"
)  # 0.0025 nm3 at a tetrahedral carbon
ONE_ATOM = "ATOM      1  CA  GLY A   1       0.000   0.000   0.000  1.00  0.00           C\n"


@dataclass
class Residue:
    name: str  # a standard one
    label: str
    chain: int
    index: int  # within the chain
    is_settled: bool  # its protonation
    states: Dict[str, str]  # the force field's names of those that it can have
    state: str = ""  # if the pH has changed it
    lines: Dict[str, int] = field(default_factory=dict)  # of all its atoms in the PDB file
    positions: Dict[str, Position] = field(default_factory=dict)  # of those that are there

    def is_whole(self) -> bool:
        return len(self.positions) == len(self.lines)

    def template_name(self, atom: str) -> str:
        return "C" if (self.name, atom) == ("NME", "CH3") else atom


class Fixer(PDBFixer):  # type: ignore[misc]
    def _getTemplate(self, name: str) -> Any:
        return self.templates.get(name)  # and download none


def one_thread() -> Any:
    """With several, two runs would build different loops."""
    platform = openmm.Platform.getPlatformByName("CPU")
    platform.setPropertyDefaultValue("Threads", "1")
    return platform


def find_fragments(residues: List[Residue]) -> List[List[Residue]]:
    """The residues that lack atoms, with two neighbours on each side."""
    fragments: List[List[Residue]] = []
    for place, residue in enumerate(residues):
        near = residues[max(0, place - 2):place + 3]
        if residue.name == "NH2" or all(other.is_whole() for other in near if other.chain == residue.chain):
            continue
        if not fragments or fragments[-1][-1] is not residues[place - 1] or residue.index == 0:
            fragments.append([])
        fragments[-1].append(residue)
    return fragments


def place_atoms(fragments: List[List[Residue]], obstacles: List[List[Position]]) -> Fixer:
    fixer = Fixer(pdbfile=io.StringIO(ONE_ATOM))
    fixer.topology, positions = app.Topology(), []
    fixer.missingResidues, fixer.missingAtoms, fixer.missingTerminals = {}, {}, {}
    for fragment in fragments:
        chain = fixer.topology.addChain()
        for residue in fragment:
            if not residue.positions:
                fixer.missingResidues.setdefault((chain.index, len(chain._residues)), []).append(residue.name)
                continue
            added = fixer.topology.addResidue(residue.name, chain)
            known = {residue.template_name(name): position for name, position in residue.positions.items()}
            for atom in fixer.templates[residue.name].topology.atoms():
                if atom.name in known:
                    fixer.topology.addAtom(atom.name, atom.element, added)
                    positions.append(known.pop(atom.name))
                elif residue is not fragment[0] or atom.name not in ("P", "OP1", "OP2") or "P" in residue.lines:
                    fixer.missingAtoms.setdefault(added, []).append(atom)
            obstacles += [list(known.values())] if known else []
        if fragment[-1].positions and "CA" in fragment[-1].lines:
            fixer.missingTerminals[added] = ["OXT"]  # or no template of its force field would match
    others = fixer.topology.addChain()
    for obstacle in obstacles:
        added = fixer.topology.addResidue("UNL", others)
        for position in obstacle:
            fixer.topology.addAtom("C", app.element.carbon, added)
            positions.append(position)
    fixer.topology.createStandardBonds()
    fixer.positions = [openmm.Vec3(*position) / 10 for position in positions] * unit.nanometer
    # This is addMissingAtoms without its minimisation, which has no cut-off and can take many minutes.
    fixer.topology, fixer.positions = fixer._addAtomsToTopology(False, False)[:2]
    return fixer


def chiral_centres(residues: List[Residue], atoms: List[Dict[str, int]]) -> Iterator[Quartet]:
    """Three neighbours and their centre, in the order in which they span a positive volume."""
    for residue, own in zip(residues, atoms):
        for names in ["N C CB CA"] + {"THR": ["CA OG1 CG2 CB"], "ILE": ["CA CG1 CG2 CB"]}.get(residue.name, []):
            if all(name in own for name in names.split()):
                yield [own[name] for name in names.split()], residue.label


def peptide_bonds(residues: List[Residue], atoms: List[Dict[str, int]]) -> Iterator[Quartet]:
    for before, residue, theirs, own in zip(residues, residues[1:], atoms, atoms[1:]):
        if (before.chain, before.index + 1) == (residue.chain, residue.index) and "C" in theirs and "N" in own:
            yield (
                [
                    theirs["CH3" if before.name == "ACE" else "CA"],
                    theirs["C"],
                    own["N"],
                    own["C" if residue.name == "NME" else "CA"],
                ],
                residue.label,
            )


def is_trans(points: Any) -> bool:
    first, axis, last = numpy.diff(points, axis=0)
    return bool(numpy.cross(first, axis).dot(numpy.cross(axis, last)) < 0)


def stiffen(system: Any) -> None:
    """PDBFixer's bonds and angles are so soft that the repulsion would bend them."""
    for force in system.getForces():
        if isinstance(force, openmm.HarmonicBondForce):
            for number in range(force.getNumBonds()):
                force.setBondParameters(number, *force.getBondParameters(number)[:3], 100000)
        if isinstance(force, openmm.HarmonicAngleForce):
            for number in range(force.getNumAngles()):
                force.setAngleParameters(number, *force.getAngleParameters(number)[:4], 400)


class Annealer:
    """Moves the new atoms in PDBFixer's own force field, with a harder repulsion."""

    def __init__(self, fixer: Fixer, residues: List[Residue]) -> None:
        self.residues = residues
        self.positions = numpy.array(fixer.positions.value_in_unit(unit.nanometer))
        own = app.Modeller(fixer.topology, fixer.positions)
        own.delete([list(fixer.topology.chains())[-1]])
        self.atoms = [{atom.name: atom.index for atom in built.atoms()} for built in own.topology.residues()]
        self.labels = {
            atoms[residue.template_name(name)]: f"{name} of {residue.label}"
            for residue, atoms in zip(residues, self.atoms)
            for name in residue.lines
            if name not in residue.positions
        }
        self.bonds = [
            (a.index, b.index) for a, b in own.topology.bonds() if {a.index, b.index} & self.labels.keys()
        ]
        self.centres, self.peptides = (
            [quartet for quartet in find(residues, self.atoms) if self.labels.keys() & quartet[0]]
            for find in (chiral_centres, peptide_bonds)
        )
        self.excluded: Set[Tuple[int, int]] = set()
        self.system = fixer._createForceField(own.topology, False).createSystem(own.topology)
        stiffen(self.system)
        self.add_repulsion()
        self.add_restraints()

    def add_repulsion(self) -> None:
        [repulsion] = [
            force for force in self.system.getForces() if isinstance(force, openmm.CustomNonbondedForce)
        ]
        while self.system.getNumParticles() < len(self.positions):
            self.system.addParticle(0)
            repulsion.addParticle([])
        # An atom that only the template has, such as the OXT at the end of a fragment, is in nobody's way.
        unreal = {
            index
            for residue, atoms in zip(self.residues, self.atoms)
            for name, index in atoms.items()
            if name not in map(residue.template_name, residue.lines)
        }
        self.real = [index for index in range(len(self.positions)) if index not in unreal]
        repulsion.addPerParticleParameter("real")
        for index in range(len(self.positions)):
            self.system.setParticleMass(index, 12 if index in self.labels else 0)
            repulsion.setParticleParameters(index, [float(index not in unreal)])
        repulsion.setEnergyFunction("C * real1 * real2 * (0.33 - r)^2")
        repulsion.setNonbondedMethod(repulsion.CutoffNonPeriodic)
        repulsion.setCutoffDistance(0.33)
        for number in range(repulsion.getNumExclusions()):
            first, second = repulsion.getExclusionParticles(number)
            self.excluded |= {(first, second), (second, first)}

    def add_restraints(self) -> None:
        trans = openmm.CustomTorsionForce("200 * (1 + cos(theta))")
        for atoms, _ in self.peptides:
            trans.addTorsion(*atoms)
        hand = openmm.CustomCompoundBondForce(4, f"200 * min(0, volume / 0.002 - 1)^2; volume = {VOLUME}")
        for atoms, _ in self.centres:
            hand.addBond(atoms)
        self.system.addForce(trans)
        self.system.addForce(hand)

    def faults(self, positions: Any) -> List[str]:
        faults = [
            f"{label} has a cis peptide" for atoms, label in self.peptides if not is_trans(positions[atoms])
        ]
        faults += [
            f"{label} has the wrong hand"
            for atoms, label in self.centres
            if numpy.linalg.det(positions[atoms[:3]] - positions[atoms[3]]) < 0.001
        ]
        for first, second in self.bonds:  # one that leads through a ring is stretched
            if numpy.linalg.norm(positions[first] - positions[second]) > 0.2:
                faults.append(f"{self.labels.get(first) or self.labels[second]} has a stretched bond")
        tree = KDTree(positions[self.real])
        for index, label in self.labels.items():
            near = (self.real[other] for other in tree.query_ball_point(positions[index], 0.21))
            if any(other != index and (index, other) not in self.excluded for other in near):
                faults.append(f"{label} clashes")
        return faults

    def run(self) -> Tuple[Any, List[str]]:
        integrator = openmm.LangevinMiddleIntegrator(300, 5, 0.002)
        integrator.setRandomNumberSeed(1)
        context = openmm.Context(self.system, integrator, one_thread())
        context.setPositions(self.positions)
        results = []
        for attempt in range(ATTEMPTS):
            for strength, temperature in ((20, 1000 + 300 * attempt), (200, 1000), (1000, 800), (5000, 300)):
                context.setParameter("C", strength)
                openmm.LocalEnergyMinimizer.minimize(context, 10, 100)
                integrator.setTemperature(temperature)
                integrator.step(250)
            openmm.LocalEnergyMinimizer.minimize(context, 1, 300)
            positions = (
                context.getState(getPositions=True).getPositions(asNumpy=True).value_in_unit(unit.nanometer)
            )
            results.append((positions, self.faults(positions)))
            print(f"annealing {attempt + 1}:", "; ".join(results[-1][1]) or "no fault", flush=True)
            if not results[-1][1]:
                break
        return min(results, key=lambda result: len(result[1]))


def within_reach(fragments: List[List[Residue]], groups: List[List[Position]]) -> List[List[Position]]:
    """The groups of atoms that a new atom could touch."""
    owners = [number for number, group in enumerate(groups) for _ in group]
    tree = KDTree([position for group in groups for position in group] or numpy.empty((0, 3)))
    near: Set[int] = set()
    for fragment in fragments:
        new_residues = sum(not residue.positions for residue in fragment)
        sites = [
            next(iter(residue.positions.values()))
            for residue in fragment
            if residue.positions and (new_residues or not residue.is_whole())
        ]
        for atoms in tree.query_ball_point(sites, 12 + 1.5 * new_residues) if sites else []:
            near.update(owners[atom] for atom in atoms)
    return [groups[number] for number in sorted(near)]


def build_missing_atoms(residues: List[Residue], ligands: List[List[Position]]) -> None:
    fragments = find_fragments(residues)
    if not fragments:
        return
    own = [residue for fragment in fragments for residue in fragment]
    taken = {id(residue) for residue in own}
    others = [list(residue.positions.values()) for residue in residues if id(residue) not in taken] + ligands
    near = within_reach(fragments, [group for group in others if group])
    annealer = Annealer(place_atoms(fragments, near), own)
    positions, faults = annealer.run()
    # The minimisation of the whole system, in which all atoms move, removes a clash.
    if any(not fault.endswith("clashes") for fault in faults):
        sys.exit(
            "error: the missing atoms do not fit: "
            + "; ".join(faults)
            + "\n  hint: if they are in a gap, add --gaps cap; otherwise build them by hand"
        )
    for residue, atoms in zip(own, annealer.atoms):
        for name in residue.lines.keys() - residue.positions.keys():
            residue.positions[name] = list(10 * positions[atoms[residue.template_name(name)]])
