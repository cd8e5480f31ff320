"""The server's client. Its searches are quick, so the cache is tested with them too."""
import contextlib
import io
import random
import threading
from unittest import mock

from search_case import PROTEIN_G, UBIQUITIN, SearchCase, search_for
import msa_server
from alignments import paired_rows, read_alignment
from msa_cache import Cache, entry_in
from searching import Search
from stand_in_server import Server


class ServerCase(SearchCase):
    def setUp(self):
        super().setUp()
        self.server = Server()
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)

    def unpaired(self, sequence, output="hits.a3m"):
        return search_for(sequence, ["server", self.server.url], [], output)

    def pairing(self, sequence, output="hits.a3m"):
        return search_for(sequence, ["server", self.server.url, "pairing"], [], output)


class Protocol(ServerCase):
    def depth(self, search):
        with mock.patch("time.sleep"), contextlib.redirect_stdout(io.StringIO()):
            ((_, result),) = msa_server.search_on_server([Search(**search)], 1, self.folder)
        return len(read_alignment(result))

    def test_limits_outages_and_lost_jobs_are_waited_out(self):
        self.server.refusals = [({"status": "RATELIMIT"}, 429), (b"", 502), ({"status": "RATELIMIT"}, 200)]
        self.server.statuses = ["PENDING", "RUNNING", "UNKNOWN", "RUNNING"]
        self.assertEqual(self.depth(self.unpaired(UBIQUITIN)), 5)
        self.assertEqual(self.server.refusals + self.server.statuses, [])

    def test_failures_name_their_cause(self):
        for refusals, message in [
            ([({"status": "MAINTENANCE"}, 200)], "answered MAINTENANCE"),
            ([({"id": "", "status": "ERROR"}, 200)], "answered ERROR"),
            ([(b"<html>", 200)], "did not answer with a ticket"),
            ([(b"", 404)], "check its address"),
            ([(b"", 503)] * msa_server.MOST_ATTEMPTS, "does not answer"),
        ]:
            self.server.refusals = refusals
            with self.subTest(message), self.assertRaisesRegex(SystemExit, message):
                self.depth(self.unpaired(UBIQUITIN))

    def test_waiting_has_a_limit(self):
        self.server.statuses = ["PENDING"] * 100_000
        with mock.patch("msa_server.SECONDS_FOR_A_TICKET", 0.05):
            with self.assertRaisesRegex(SystemExit, "has not finished"):
                self.depth(self.unpaired(UBIQUITIN))

    def test_the_alignment_of_another_sequence_is_refused(self):
        self.server.alter = lambda files: {name: text.replace("MQ", "AQ") for name, text in files.items()}
        with self.assertRaisesRegex(SystemExit, "sent no alignment"):
            self.depth(self.unpaired(UBIQUITIN))

    def test_only_strong_hits_with_a_taxon_are_for_pairing(self):
        self.assertEqual(self.depth(self.pairing(UBIQUITIN)), 4)
        self.server.alter = lambda files: {**files, "uniref.a3m": files["uniref.a3m"].replace("-20", "+00", 1)}
        self.assertEqual(self.depth(self.pairing(UBIQUITIN)), 3)
        self.server.alter = lambda files: {"uniref.a3m": files["uniref.a3m"]}
        self.assertEqual(self.depth(self.pairing(UBIQUITIN)), 1)


class Caching(ServerCase):
    def test_a_complex_is_merged_and_paired_and_then_cached(self):
        searches, alignments = [], []
        for chain, sequence in (("A", UBIQUITIN), ("B", PROTEIN_G)):
            searches += [self.unpaired(sequence, f"{chain}/u.a3m"), self.pairing(sequence, f"{chain}/p.a3m")]
            sources = {"unpaired": [f"{chain}/u.a3m"], "pairing": [f"{chain}/p.a3m"]}
            alignments.append({"sequence": sequence, "folder": chain, "key": chain * 8, **sources})
        self.assertEqual(self.search(searches, alignments), "searched 4, and took 0 from the cache")
        self.assertEqual(len(self.server.jobs), 2)
        said = self.search(searches, alignments, ["--link"], run="again")
        self.assertEqual(said, "searched 0, and took 4 from the cache")
        self.assertTrue(all(path.is_symlink() for path in self.folder.glob("again/?/*")))
        for run in ("run", "again"):
            self.assertEqual(len(read_alignment(self.folder / run / "B/unpaired.a3m")), 5)
            self.assertEqual(len(paired_rows([self.folder / run / chain for chain in "AB"])), 4)

    def test_nothing_is_written_through_an_earlier_link(self):
        first, second = self.unpaired(UBIQUITIN), self.unpaired(PROTEIN_G)
        self.search([second])
        self.search([first], options=["--link"])
        self.search([second])
        self.assertEqual(self.search([first]), "searched 0, and took 1 from the cache")

    def test_an_entry_of_another_sequence_is_replaced(self):
        search = self.unpaired(UBIQUITIN)
        entry = self.write(entry_in(self.folder / "cache", search["key"]), ">query\nMK\n")
        self.assertEqual(self.search([search]), "searched 1, and took 0 from the cache")
        self.assertEqual(read_alignment(entry)[0].residues, UBIQUITIN)

    def test_a_cache_that_cannot_be_written_gives_a_copy(self):
        self.write("cache", "a file")
        self.search([self.unpaired(UBIQUITIN)], options=["--link"])
        self.assertEqual(len(read_alignment(self.folder / "run/hits.a3m")), 5)

    def test_overlapping_runs_search_each_sequence_once(self):
        searches = [self.unpaired(UBIQUITIN[i:], f"{i}.a3m") for i in range(15)]
        chance = random.Random(1)
        runs = [self.start(chance.sample(searches, 15), run=f"run{number}") for number in range(3)]
        self.assertEqual(sum(int(self.finish(run).split()[1].rstrip(",")) for run in runs), 15)
        self.assertEqual(len(list(self.folder.glob("run?/*.a3m"))), 45)

    def test_a_run_makes_its_free_searches_before_it_waits(self):
        locked, free = self.unpaired(UBIQUITIN, "locked.a3m"), self.unpaired(PROTEIN_G, "free.a3m")
        with contextlib.ExitStack() as held:
            Cache(self.folder / "cache", [], False, False).lock(locked["key"], held, waits=True)
            run = self.start([locked, free])
            self.assertTrue(any(line.startswith("free.a3m") for line in run.stdout))
            self.write(entry_in(self.folder / "cache", locked["key"]), f">query\n{UBIQUITIN}\n")
        self.assertEqual(self.finish(run), "searched 1, and took 1 from the cache")
