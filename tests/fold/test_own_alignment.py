from search_case import SearchCase
from alignments import match_columns, paired_rows, read_alignment

COMPLEX = ">101\t102\nMKTAYW\n>p1\tp1\nMRgTssAFW\n>p2\tp2\nMRTA-F\n>101\nMKT---\n>u\nLKT---\n>v\n---GYW\n"


class OwnAlignment(SearchCase):
    def give(self, *chains, code=0):
        """Each chain is a sequence, a file and a first column. Its folder is named by its number."""
        alignments = [
            {"sequence": sequence, "folder": str(number), "given": {"file": str(file), "first_column": first}}
            for number, (sequence, file, first) in enumerate(chains)
        ]
        return self.search(alignments=alignments, code=code)

    def unpaired(self, number):
        return [row.residues for row in read_alignment(self.folder / f"run/{number}/unpaired.a3m")]

    def pairs(self, *numbers):
        pairs = paired_rows([self.folder / f"run/{number}" for number in numbers])
        return [[row.residues for row in pair] for pair in pairs[1:]]

    def test_a_mutant_replaces_the_query(self):
        said = self.give(("MATAY", self.write("own", ">q\nMKTAY\n>a\nM-TggAY\n"), 0))
        self.assertEqual(said, "searched 0, and took 0 from the cache")
        self.assertEqual(self.unpaired(0), ["MATAY", "M-TggAY"])

    def test_a_complex_is_split_and_stays_paired(self):
        for first_line in ("#3,3\t1,1\n", ""):
            own = self.write("own", first_line + COMPLEX)
            self.give(("MKT", own, 0), ("AYW", own, 3))
            self.assertEqual(self.unpaired(0), ["MKT", "MRgT", "LKT"])
            self.assertEqual(self.unpaired(1), ["AYW", "AFW", "A-F", "GYW"])
            self.assertEqual(self.pairs(0, 1), [["MRgT", "AFW"], ["MRT", "A-F"]])

    def test_rows_of_unrelated_complexes_do_not_pair(self):
        one, other = self.write("one", COMPLEX), self.write("other", COMPLEX.replace("R", "H"))
        self.give(("MKT", one, 0), ("AYW", one, 3), ("MKT", other, 0), ("AYW", other, 3))
        self.assertEqual((len(self.pairs(2, 3)), self.pairs(0, 3)), (2, []))

    def test_a_domain_pairs_by_the_species_in_its_headers(self):
        one = self.write("one", ">q\nMKTAYW\n>sp|P00001|A_HUMAN x\nMRTAFW\n>sp|P00002|A_MOUSE\nMRT---\n")
        other = self.write("other", ">q\nGG\n>sp|P00003|B_MOUSE\nGA\n>sp|P00004|B_HUMAN\nGS\n")
        self.give(("AYW", one, 3), ("GG", other, 0))
        self.assertEqual((self.unpaired(0), self.pairs(0, 1)), (["AYW", "AFW"], [["AFW", "GS"]]))

    def test_a_chain_that_overhangs_is_refused(self):
        self.assertIn("has 6 columns", self.give(("AYWW", self.write("own", COMPLEX), 3), code=1))

    def test_no_source_gives_the_query_alone(self):
        self.search(alignments=[{"sequence": "MK", "folder": "A", "unpaired": [], "pairing": []}])
        for name in ("unpaired.a3m", "pairing.a3m"):
            self.assertEqual((self.folder / "run/A" / name).read_text(), ">query\nMK\n")

    def test_real_complexes(self):
        for name, split, paired in [
            ("alphafold/msa_colabfold/testcomplexseqs.a3m", 139, 5),
            ("faults/complex.a3m", 15, 0),
        ]:
            own = self.sample(name)
            query, *rows = [match_columns(row.residues) for row in read_alignment(own)]
            self.give((query[:split], own, 0), (query[split:], own, split))
            self.assertEqual([match_columns("".join(pair)) for pair in self.pairs(0, 1)], rows[:paired])
            expected = {row[split:] for row in [query, *rows] if row[split:].strip("-")}
            self.assertCountEqual(map(match_columns, self.unpaired(1)), expected)

    def test_a_real_alignment_with_zero_bytes_and_repeated_queries(self):
        own = self.sample("alphafold/msa_colabfold/2z9g.a3m")
        rows = [row.residues for row in read_alignment(own)]
        self.give((rows[0], own, 0))
        self.assertCountEqual(map(match_columns, self.unpaired(0)), set(map(match_columns, rows)))
