"""Searches with the real programs in made-up databases. A test is skipped where its program is missing."""
import shutil
import subprocess
import sys
import unittest

from search_case import PROTEIN_G, SOURCE, UBIQUITIN, SearchCase, search_for
from alignments import paired_rows, read_alignment

STRANGER = "WWCHWWPPCHYYWMMCNNPRWWHHCC"
CHAINS = {"A": UBIQUITIN, "B": PROTEIN_G, "C": STRANGER}


class Programs(SearchCase):
    def make(self, script, *arguments):
        subprocess.run([sys.executable, "-B", SOURCE / script, *arguments], cwd=self.folder, check=True)

    def depths(self, unpaired, pairing):
        """Searches for all chains. Returns each chain's depth, and the number of paired hits of A and B."""
        searches, alignments = [], []
        for chain, sequence in CHAINS.items():
            alignment = {"sequence": sequence, "folder": chain, "unpaired": [], "pairing": []}
            for role, methods in (("unpaired", unpaired), ("pairing", pairing)):
                for command, databases, *most in methods:
                    output = f"{chain}/{len(searches)}"
                    paths = [self.folder / name for name in databases]
                    searches.append(search_for(sequence, command, paths, output, *most))
                    alignment[role].append(output)
            alignments.append(alignment)
        self.search(searches, alignments)
        depths = [len(read_alignment(self.folder / "run" / chain / "unpaired.a3m")) for chain in CHAINS]
        return depths, len(paired_rows([self.folder / "run/A", self.folder / "run/B"])) - 1

    @unittest.skipUnless(shutil.which("jackhmmer") and shutil.which("hhblits"), "needs HMMER and HH-suite")
    def test_hmmer_and_hh_suite(self):
        self.make("tests/alphafold/containers/stand-in/make_databases.py", "db", "new", UBIQUITIN, PROTEIN_G)
        jackhmmer = ["jackhmmer", "-N", "1"]
        unpaired = [
            (jackhmmer, ["db/uniref90/uniref90.fasta"], 11),
            (["hhblits", "-n", "1"], ["db/uniref30/UniRef30_2021_03"]),
        ]
        self.assertEqual(self.depths(unpaired, [(jackhmmer, ["db/uniprot/uniprot.fasta"])]), ([15, 15, 1], 5))

    @unittest.skipUnless(shutil.which("mmseqs"), "needs MMseqs2")
    def test_mmseqs_expands_clusters_and_pairs(self):
        self.make("tests/fold/make_mmseqs_databases.py", "db", UBIQUITIN, PROTEIN_G)
        # Chain C has hits only in the second database, which is not clustered.
        self.write("plain.fasta", f">relative\n{STRANGER.replace('YY', 'FF')}\n")
        subprocess.run(["mmseqs", "createdb", "plain.fasta", "plain", "-v", "1"], cwd=self.folder, check=True)
        unpaired = [(["mmseqs"], ["db/uniref30_2302_db", "plain"])]
        pairing = [(["mmseqs", "pairing"], [name]) for name in ("db/uniref30_2302_db", "plain")]
        depths, pairs = self.depths(unpaired, pairing)
        self.assertEqual((depths[:2], pairs), ([25, 25], 24))
        hit = read_alignment(self.folder / "run/C/unpaired.a3m")[1]
        self.assertEqual(hit.residues, STRANGER.replace("YY", "FF"))
