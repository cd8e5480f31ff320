import gzip
import random
import string

from search_case import SearchCase
from alignments import (
    UNIPROT_NAME,
    Row,
    labelled,
    labelled_as_paired,
    match_columns,
    paired_rows,
    read_alignment,
    with_species,
    without_duplicates,
    write_a3m,
    write_stockholm,
)

A3M = ">q\nMKTAY\n>a\nM-TggAY\n>b\n-KTAF\n"
ROWS = [Row("q", "MKTAY"), Row("a", "M-TggAY"), Row("b", "-KTAF")]


class Reading(SearchCase):
    def test_all_formats_give_the_same_rows(self):
        for name, text in {
            "a3m": A3M,
            "a2m": ">q\nMKT..AY\n>a\nM-TggAY\n>b\n-KT..AF\n",
            "aligned FASTA": ">q\nMKT--AY\n>a\nM-TGGAY\n>b\n-KT--AF\n",
            "lower case": ">q\nmkt--ay\n>a\nm-tggay\n>b\n-kt--af\n",
            "wrapped": ">q\nMKT\nAY*\n\n>a\nM-Tg\ngAY\n>b\n-KT AF",
            "Windows": "\ufeff" + A3M.replace("\n", "\r\n"),
            "ColabFold": "#5\t1\n" + A3M.replace(">b", "\0>b") + "\0",
            "HH-suite": ">ss_pred PSIPRED\nCCHHC\n>ss_conf\n98789\n" + A3M,
            "gzip": gzip.compress(A3M.encode()),
            "Stockholm": "# STOCKHOLM 1.0\n#=GS a DE x\nq MKT-\na M-Tg\n#=GR a PP 9.99\nb -KT.\n\n"
            "q -AY\na gAY\nb .AF\n//\n",
        }.items():
            with self.subTest(name):
                self.assertEqual(read_alignment(self.write("in", text)), ROWS)
                self.assertEqual(read_alignment(self.folder / "in", 2), ROWS[:2])

    def test_a_gap_in_the_query_of_an_a3m_file_makes_an_insertion(self):
        rows = read_alignment(self.write("in", ">q\nMK-T\n>a\nMKaGT\n>b\nMK-T\n"))
        self.assertEqual([row.residues for row in rows], ["MKT", "MKagT", "MKT"])

    def test_damaged_files_are_refused(self):
        for text, message in [
            ("", "no sequence"),
            ("MKTAY\n", "neither a header"),
            (A3M[:-2], "sequence 3 has 4 columns"),
            (">q\nMK1\n", "'1' is neither"),
            ("# STOCKHOLM 1.0\nq MK\n", "cut short"),
            ("# STOCKHOLM 1.0\nq MK\na M\n//\n", "has 1 columns"),
            ("# STOCKHOLM 1.0\nq MK\na MK\n\nq TA\n//\n", "missing from one of the blocks"),
            ("# STOCKHOLM 1.0\nq MK\na MK\na MK\n//\n", "only once"),
            (gzip.compress(A3M.encode())[:-9], "cannot read"),
            (gzip.compress(A3M.encode())[:10] + b"\xff" * 20, "cannot read"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(SystemExit, message):
                read_alignment(self.write("in", text))

    def test_random_rows_survive_stockholm(self):
        chance = random.Random(1)
        rows = [Row("same", "ACDEFGHIKL")]
        for _ in range(50):
            columns = (chance.choice(["", "", "g", "sss"]) + chance.choice("ACD-") for _ in range(10))
            rows.append(Row(chance.choice(["same", "same/1", "", "#x", "//"]), "".join(columns)))
        write_stockholm(self.folder / "out", rows)
        read = read_alignment(self.folder / "out")
        self.assertEqual([row.residues for row in read], [row.residues for row in rows])

    def test_a_real_alignment_reads_alike_in_two_formats(self):
        a2m, stockholm = (self.sample(f"alphafold/msa_neffy/example.{ending}") for ending in ("a2m", "sto"))
        self.assertEqual(*([row.residues for row in read_alignment(path)] for path in (a2m, stockholm)))

    def test_real_search_results(self):
        for name, depth in (("uniref90_hits.sto", 1550), ("bfd_uniclust_hits.a3m", 4400)):
            rows = read_alignment(self.sample(f"alphafold/msa_neffy/{name}"))
            self.assertEqual((len(rows), {len(match_columns(row.residues)) for row in rows}), (depth, {338}))
            write_stockholm(self.folder / "out", rows[:300])
            self.assertEqual(
                [row.residues for row in read_alignment(self.folder / "out")],
                [row.residues.rstrip(string.ascii_lowercase) for row in rows[:300]],
            )


class Pairing(SearchCase):
    def pair(self, *chains):
        """Each chain is a list of hits, as species and residues. Returns the paired hits' residues."""
        folders = [self.folder / str(number) for number in range(len(chains))]
        for folder, hits in zip(folders, chains):
            folder.mkdir(exist_ok=True)
            rows = [Row(f"tr|A0A000|A0A000_{species}/1-4", residues) for species, residues in hits]
            write_a3m(folder / "pairing.a3m", [Row("query", "AAAA"), *rows])
        queries, *pairs = [[row and row.residues for row in pair] for pair in paired_rows(folders)]
        self.assertEqual(queries, ["AAAA"] * len(chains))
        return pairs

    def test_paralogues_pair_in_order_of_identity(self):
        first = [("HUMAN", "ACCC"), ("YEAST", "AAAD"), ("HUMAN", "AgggAAC"), ("HUMAN", "CCCC")]
        second = [("HUMAN", "AAAE"), ("HUMAN", "AEEE"), ("MOUSE", "AAAF")]
        self.assertCountEqual(self.pair(first, second), [["AgggAAC", "AAAE"], ["ACCC", "AEEE"]])

    def test_rows_with_more_chains_come_first(self):
        hits = [("MOUSE", "AAAC"), ("HUMAN", "AAAD")]
        self.assertEqual(self.pair(hits, hits[1:], hits), [["AAAD"] * 3, ["AAAC", None, "AAAC"]])

    def test_a_species_with_too_many_hits_is_not_paired(self):
        one = [("9BACT", "AAAC")]
        self.assertEqual((len(self.pair(one * 600, one)), len(self.pair(one * 601, one))), (1, 0))

    def test_headers_are_cut_down_to_what_all_engines_read(self):
        headers = ["sp|P0C2L1-2|A3X1_LOXLA Toxin OS=x", "tr|A0A146|A0A146_9BACT/5-7 x", "UniRef90_P0C2L1", "q"]
        self.assertEqual(
            [row.header for row in with_species(Row(header, "M-gK") for header in headers)],
            ["sp|P0C2L1|A3X1_LOXLA/1-3", "tr|A0A146|A0A146_9BACT/5-7"],
        )

    def test_taxa_and_paired_rows_get_distinct_codes(self):
        hit = Row("UniRef100_UPI00085163C9\t90", "MK")
        rows = [labelled(hit, taxon) for taxon in (2, 9606, 96060, 3_500_000)]
        rows += [labelled_as_paired(hit, number, checksum) for number in (2, 9606) for checksum in (0, 2**32)]
        self.assertEqual(len({UNIPROT_NAME.match(row.header)[4] for row in rows}), len(rows))

    def test_duplicates_and_empty_rows_are_dropped(self):
        self.assertEqual(list(without_duplicates([*ROWS, Row("c", "M-TAY"), Row("d", "--g---")])), ROWS)
