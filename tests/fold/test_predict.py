"""predict.py with the engines' stand-ins: what reaches an engine, and what a failure or a kill leaves."""
import importlib.util
import json
import os
import signal
import subprocess
import sys
import time
import unittest

from search_case import PROTEIN_G, SCRIPTS, SOURCE, UBIQUITIN, SearchCase

import templates

STAND_INS = SOURCE / "tests/alphafold/containers/stand-in"
COMMANDS = {
    "alphafold3": [str(STAND_INS / "run_alphafold3.py")],
    "boltz": [str(STAND_INS / "bin/boltz"), "predict", "--diffusion_samples", "2"],
    "colabfold": [str(STAND_INS / "bin/colabfold_batch"), "--model-type", "alphafold2_multimer_v3"],
    "openfold3": [str(STAND_INS / "bin/run_openfold"), "predict", "--num-diffusion-samples", "2"],
}
WEIGHTS = ["af3.bin.zst", "boltz2_conf.ckpt", "boltz2_aff.ckpt", "mols/ALA.pkl", "of3-ob-1.pt"]
WEIGHTS += [f"params/params_model_{number}_multimer_v3.npz" for number in range(1, 6)]
SEQUENCES = {"u": UBIQUITIN, "g": PROTEIN_G}


def structure(sequence):
    names = (templates.NAMES[letter] for letter in sequence)
    return "".join(
        f"ATOM  {i:5}  CA  {name} A{i:4}    {3.8 * i:8.3f}   0.000   0.000\n" for i, name in enumerate(names, 1)
    )


def target(job, *more):
    """Each letter of the job is a protein chain."""
    molecules = [
        {"kind": "protein", "chains": [chain], "sequence": SEQUENCES[letter], "alignments": f"msas/{letter}"}
        for chain, letter in zip("ABC", job)
    ]
    return {"name": job.upper(), "job": job, "folder": f"predictions/{job}", "molecules": [*molecules, *more]}


@unittest.skipUnless(all(map(importlib.util.find_spec, ["absl", "numpy", "yaml"])), "needs absl, NumPy, PyYAML")
class Predict(SearchCase):
    def setUp(self):
        super().setUp()
        for name in WEIGHTS:
            self.write(f"weights/{name}", "no weights")
        for letter, sequence in SEQUENCES.items():
            self.write(f"msas/{letter}/unpaired.a3m", f">query\n{sequence}\n>hit\nAaa{sequence[1:]}\n")
            hit = f">tr|A0A000|A0A000_HUMAN/1-9\nC{sequence[1:]}\n"
            self.write(f"msas/{letter}/pairing.a3m", f">query\n{sequence}\n{hit}")

    def launch(self, engine, targets, flags=(), options=(), variables={}, **more):
        request = {"format": 1, "engine": engine, "device": "cpu", "seed": 3, "targets": targets, **more}
        self.write("prediction.json", json.dumps({"weights": [str(self.folder / "weights")], **request}))
        command = [sys.executable, SCRIPTS / "predict.py", "prediction.json", *options, "--", *COMMANDS[engine]]
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        return subprocess.Popen(
            [*command, *flags],
            cwd=self.folder,
            env=dict(os.environ, PATH=path, PYTHONPATH=STAND_INS, PYTHONDONTWRITEBYTECODE="1", **variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def predict(self, *arguments, code=0, **options):
        process = self.launch(*arguments, **options)
        output = process.communicate()[0]
        self.assertEqual(process.returncode, code, output)
        return output

    def finished(self):
        return sorted(path.name for path in self.folder.glob("predictions/*"))

    def test_a_batch_loads_the_model_once_and_keeps_no_alignments(self):
        for engine in COMMANDS:
            with self.subTest(engine):
                output = self.predict(engine, [target("u"), target("ug")])
                self.assertEqual(output.count("model loaded"), 1)
                self.assertIn("finished 2 of 2", output)
                self.assertEqual("2 paired" in output, engine != "alphafold3")
                for file in filter(os.path.isfile, self.folder.glob("predictions/u/**/*")):
                    self.assertNotIn(UBIQUITIN.encode(), file.read_bytes())
                    self.assertFalse(file.name.startswith("ug"))

    def test_a_failure_stops_no_other_target_and_only_it_is_repeated(self):
        targets = [target("g"), target("u"), target("uu")]
        for engine in COMMANDS:
            with self.subTest(engine):
                output = self.predict(engine, targets, variables={"FAIL_ON": PROTEIN_G}, code=1)
                self.assertIn(f"error: {engine} did not finish G;", output)
                self.assertEqual(self.finished(), ["u", "uu"])
                self.assertEqual(self.predict(engine, targets).count("finished"), 2)
                self.assertEqual(self.predict(engine, targets), "finished 3 of 3\n")

    def test_what_was_finished_at_a_kill_is_not_predicted_again(self):
        targets = [target("g"), target("u")]
        with self.launch("colabfold", targets, variables={"TAKE_SECONDS": "1.3"}) as process:
            while process.poll() is None and not (self.folder / "tmp/engine/outputs/g.done.txt").exists():
                time.sleep(0.01)
            os.killpg(process.pid, signal.SIGKILL)
        self.predict("colabfold", targets, variables={"FAIL_ON": PROTEIN_G})
        self.assertEqual(self.finished(), ["g", "u"])

    def test_other_settings_or_alignments_are_predicted_anew(self):
        self.predict("boltz", [target("u")])
        self.assertIn("model loaded", self.predict("boltz", [target("u")], ["--seed", "2"]))
        self.write("msas/u/unpaired.a3m", f">query\n{UBIQUITIN}\n")
        self.assertIn("model loaded", self.predict("boltz", [target("u")], ["--seed", "2"]))
        self.assertEqual(len(list(self.folder.glob("previous/u-*/u_model_0.cif"))), 2)

    def test_every_kind_of_molecule_reaches_the_model(self):
        job = target(
            "g",
            {"kind": "dna", "chains": ["B"], "sequence": "GAT"},
            {"kind": "ligand", "chains": ["C", "D"], "ccd": "NO"},  # which YAML would read as false
            {"kind": "ligand", "chains": ["E"], "smiles": "C/C=C\\C#N"},
        )
        job["molecules"][0]["modifications"] = [{"position": 2, "ccd": "TPO"}]
        for engine in "alphafold3", "boltz", "openfold3":
            self.predict(engine, [job])
            model = next(self.folder.glob("predictions/g/**/*.cif")).read_text()
            for name in " TPO ", " DT ", " NO ", " LIG":
                self.assertIn(name, model)

    def test_boltz_predicts_affinities_in_a_start_of_their_own(self):
        sequences = [{"protein": {"id": "A", "sequence": PROTEIN_G}}, {"ligand": {"id": "L", "smiles": "CCN"}}]
        own = {"sequences": sequences, "properties": [{"affinity": {"binder": "L"}}]}
        self.predict("boltz", [target("u"), {**target("g"), "own_input": own}])
        self.assertTrue((self.folder / "predictions/g/affinity_g.json").exists())

    def test_boltz_refuses_copies_that_it_would_modify_alike(self):
        job = target("gg")
        job["molecules"][1]["modifications"] = [{"position": 2, "ccd": "TPO"}]
        self.assertIn("cannot modify chains A and B", self.predict("boltz", [job], code=1))

    def test_colabfold_is_never_let_ask_a_server_for_templates(self):
        self.assertIn("public server", self.predict("colabfold", [target("u")], ["--templates"], code=1))

    def test_alphafold3_searches_only_for_what_it_was_not_given(self):
        self.write("db/uniref90_2022_05.fa", "")
        job = target("u", {"kind": "rna", "chains": ["B"], "sequence": "GAU"})
        flags, options = ["--db_dir=db"], ["--data-pipeline"]
        output = self.predict("alphafold3", [job], flags, options, searches_templates=True)
        searches = [line for line in output.splitlines() if line.startswith("searched")]
        self.assertEqual(searches, ["searched for templates of ['A']", "searched for unpairedMsa of ['B']"])
        (self.folder / "input.json").unlink()
        self.predict("alphafold3", [job], searches_templates=True)
        self.assertFalse((self.folder / "input.json").exists(), "it did not use what had been searched")

    def test_a_template_goes_to_the_chains_that_it_matches(self):
        files = [str(self.write("my template.pdb", structure(UBIQUITIN[5:])))]
        for engine in "boltz", "openfold3":
            output = self.predict(engine, [target("gu")], templates=files)
            self.assertEqual([line[-5:] for line in output.splitlines() if "a template" in line], ["['B']"])
        self.assertIn("is like any of", self.predict("boltz", [target("g")], templates=files, code=1))

    def test_a_gpu_that_is_not_seen_fails_at_once(self):
        for engine, library in ("colabfold", "JAX"), ("boltz", "PyTorch"):
            output = self.predict(engine, [target("u")], variables={"BLIND": "1"}, device="gpu", code=1)
            self.assertEqual(output, f"error: {library} does not see the GPU that this step was given\n")


class Templates(SearchCase):
    def test_an_alignment_spans_a_missing_loop_and_a_mutation(self):
        sequence = "HHHHHH" + UBIQUITIN[:20] + UBIQUITIN[28:50] + "W" + UBIQUITIN[51:]
        file = self.write("t.pdb", structure(sequence))
        [match] = templates.best_matches([file], UBIQUITIN)
        self.assertEqual(sorted(match.residues), [*range(20), *range(28, 76)])
        [written] = templates.chains_of(templates.write_template(self.folder, [match])).values()
        self.assertEqual(written, [match.residues[at] for at in sorted(match.residues)])
        self.assertEqual(match.residues[50].letter, "W")

    def test_copies_get_a_chain_each_of_a_real_dimer(self):
        file = self.sample("structures/1HPX.pdb.gz")
        sequence = "".join(residue.letter for residue in templates.chains_of(file)["A"])
        rounds = templates.assign_chains([file], {"X": sequence, "Y": sequence, "Z": sequence, "U": UBIQUITIN})
        assigned = [{chain: match.template_chain for chain, match in one.items()} for one in rounds]
        self.assertEqual(assigned, [{"X": "A", "Y": "B"}, {"Z": "A"}])

    def test_mmcif_gives_its_first_model_and_selenomethionine(self):
        fibril = templates.chains_of(self.sample("structures/2BEG.cif.gz"))
        self.assertEqual([len(chain) for chain in fibril.values()], [26] * 5)
        [chain] = templates.chains_of(self.sample("structures/1A8O.cif.gz")).values()
        self.assertEqual((len(chain), chain[0].letter, "SD" in chain[0].atoms), (70, "M", True))
