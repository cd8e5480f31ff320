"""The Python module against the real program, as a script uses it."""
import contextlib
import io
import os
import shutil
import signal
import subprocess
import sys
import threading
import unittest
import zipfile
from pathlib import Path

from molrun_case import BUILD, RECIPE, SOURCE, MolrunCase

import molrun


class Module(MolrunCase):
    def setUp(self):
        super().setUp()
        Path("toy.yaml").write_text(RECIPE)
        self.stderr = io.StringIO()
        redirection = contextlib.redirect_stderr(self.stderr)
        redirection.__enter__()
        self.addCleanup(redirection.__exit__, None, None, None)
        self.hold = self.folder / "hold"
        self.hold.touch()
        self.addCleanup(self.hold.unlink, missing_ok=True)
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))

    def when(self, condition, action):
        def wait_and_act():
            self.wait_until(condition)
            action()

        thread = threading.Thread(target=wait_and_act)
        thread.start()
        self.addCleanup(thread.join)

    def when_said(self, text, action):
        self.when(lambda: text in self.stderr.getvalue(), action)

    def interrupt(self):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def failure_of(self, function, *inputs, **options):
        with self.assertRaises(molrun.Error) as caught:
            function(*inputs, **options)
        return caught.exception

    def test_a_run_has_its_results(self):
        run = molrun.run("toy.yaml", "Å b", out="first")
        self.assertEqual((run.status, run.folder), ("succeeded", self.folder / "first"))
        self.assertEqual(run.metrics, {"said": "Å b", "answer": 42})
        self.assertEqual(run.outputs["said"].read_text(encoding="utf-8"), "Å b\n")
        self.assertEqual(molrun.status().id, run.id)
        self.assertIn("[1/3] write: Write the text\n[2/3] wait\n", self.stderr.getvalue())

    def test_a_sweep_has_its_points(self):
        points = molrun.run("toy.yaml", sweep={"text": ["a", "b"], "exit_code": [0]}).points
        self.assertEqual([(point.values["text"], point.metrics["said"]) for point in points],
                         [("a", "a"), ("b", "b")])
        self.assertEqual(molrun.status(points[1].folder).metrics, points[1].metrics)

    def test_keywords_become_options(self):
        plan = molrun.plan("toy.yaml", text=["a", "b"], exit_code=3, loud=False, hold="~/x", cpus=None,
                           env={"A": "1,2", "B": 3}, args=["--json", 5])
        self.assertEqual(plan.data["params"],
                         {"text": "a,b", "exit_code": 3, "loud": False, "hold": f"{self.scratch}/x"})
        self.assertLessEqual({"A": "1,2", "B": "3"}.items(), plan.data["steps"][0]["env"].items())
        self.assertEqual(plan.data["steps"][2]["argv"], ["echo", "42", "--json", "5"])
        self.assertIn("Step write\n  Write the text", repr(plan))
        self.assertEqual(plan.problems, [])
        self.assertIn("--cpus 4096", molrun.plan("toy.yaml", cpus=4096).problems[0])

    def test_a_value_is_never_an_option(self):
        for text in ["--help", "--", "--out=x", "a=", "[a,b]", "$(touch x); 'y'", ""]:
            self.assertEqual(molrun.plan("toy.yaml", text=text).data["params"]["text"], text)
        self.assertEqual(molrun.plan("toy.yaml", -1.5).data["params"]["text"], "-1.5")
        self.assertIn("looks like an option", self.failure_of(molrun.run, "toy.yaml", "--detach").message)
        run = molrun.run("toy.yaml", out="--help")
        self.assertEqual(molrun.status("--help").id, run.id)

    def test_text_stays_text_in_a_report(self):
        text = '"></iframe><blink>&amp; $page'
        run = molrun.run("toy.yaml", text, out='"><blink>')
        for shown in [run, molrun.compare(run, molrun.run("toy.yaml"))]:
            page = self.page_in(shown._repr_html_())
            self.assertIn(text, page.text)
            self.assertNotIn("blink", [tag for tag, _ in page.tags])

    def test_bad_input_has_molruns_message_and_hint(self):
        error = self.failure_of(molrun.run, "toy.yaml", txet="a")
        self.assertEqual((error.message, error.hint[:22]), ("unknown option --txet", "did you mean '--text'?"))
        self.assertEqual(self.stderr.getvalue(), "")

    def test_a_failed_step_shows_its_log(self):
        error = self.failure_of(molrun.run, "toy.yaml", "\x1b[2Jno luck", exit_code=3, out="bad")
        self.assertRegex(str(error), r"^step 'write' failed: exit code 3\n  \| .*no luck\n  hint: .*write.log$")
        self.assertNotIn("\x1b", str(error))
        self.assertEqual(molrun.status("bad").status, "failed")

    def test_a_failed_sweep_says_why(self):
        error = self.failure_of(molrun.run, "toy.yaml", sweep={"exit_code": [0, 3]})
        self.assertIn("1 of 2 points", error.message)
        self.assertIn("exit code 3\n  | hello", self.stderr.getvalue())

    def test_an_analysis_has_numbers_and_a_page(self):
        self.provide("dimer")
        saved, unsaved = molrun.analyze("fold", "dimer", out="scores"), molrun.analyze("fold", "dimer")
        self.assertEqual((saved.path, unsaved.path), (self.folder / "scores/report.html", None))
        for scores in [saved, unsaved]:
            self.assertEqual(scores.data["models"][0]["iptm"], 0.6)
            self.assertIn("pLDDT", self.page_in(scores._repr_html_()).text)

    def test_an_analysis_takes_a_pair_of_selections(self):
        self.provide("1vii.pdb")
        motion = molrun.analyze("trajectory", topology="1vii.pdb", trajectory=["1vii.pdb"], rmsd=True,
                                distance=["resindex 1", "resindex 36"])
        self.assertGreater(motion.data["distance_mean"], 0)

    def test_the_same_call_again_repeats_nothing(self):
        first = molrun.run("toy.yaml", exit_code=0, loud=True, out="twice")
        again = molrun.run("toy.yaml", out="twice", loud=True, exit_code=0)
        self.assertEqual((again.id, again.metrics), (first.id, first.metrics))
        self.assertEqual(Path("twice/times.txt").read_text(), "\n")
        self.assertIn("twice already holds this run", self.stderr.getvalue())

    def test_the_same_call_again_sees_a_changed_input(self):
        molrun.run("toy.yaml", out="twice")
        Path("toy.yaml").write_text(RECIPE.replace("42", "43"))
        self.assertEqual(molrun.run("toy.yaml", out="twice").metrics["answer"], 43)

    def test_another_call_leaves_the_folder_alone(self):
        molrun.run("toy.yaml", "old", out="taken")
        self.assertIn("out=", self.failure_of(molrun.run, "toy.yaml", "new", out="taken").hint)
        self.assertEqual(Path("taken/said.txt").read_text(), "old\n")

    def test_cells_that_pause_and_resume_can_run_again(self):
        for status in ["paused", "paused"]:
            self.assertEqual(molrun.run("toy.yaml", until="write", out="staged").status, status)
        self.assertEqual(molrun.resume("staged", until="wait").status, "paused")
        self.assertEqual(molrun.run("toy.yaml", until="write", out="staged").status, "paused")
        self.assertEqual(molrun.resume("staged").status, "succeeded")
        self.assertEqual(molrun.run("toy.yaml", until="write", out="staged").status, "succeeded")

    def test_an_interruption_cancels_and_the_same_call_continues(self):
        self.when(Path("long/began").exists, self.interrupt)
        with self.assertRaises(KeyboardInterrupt):
            molrun.run("toy.yaml", hold=self.hold, out="long")
        self.assertEqual(molrun.status("long").status, "cancelled")
        self.assertTrue(Path("long/checkpoint").exists())
        self.hold.unlink()
        self.assertEqual(molrun.run("toy.yaml", hold=self.hold, out="long").status, "succeeded")

    def test_a_run_that_is_cancelled_elsewhere_fails(self):
        self.when(Path("long/began").exists, lambda: molrun.cancel("long"))
        error = self.failure_of(molrun.run, "toy.yaml", hold=self.hold, out="long")
        self.assertRegex(error.message, "cancelled|stopped")

    def test_waiting_in_the_queue_shows(self):
        cpus = molrun.plan("toy.yaml").data["cpus"]
        other = molrun.run("toy.yaml", hold=self.hold, cpus=cpus, detach=True)
        self.wait_until((other.folder / "began").exists)
        self.when_said("waiting", self.hold.unlink)
        self.assertEqual(molrun.run("toy.yaml", cpus=1).status, "succeeded")
        self.assertRegex(self.stderr.getvalue(), r"\[1/3\] write: waiting")
        self.assertEqual(other.wait().status, "succeeded")

    def test_a_run_outlives_a_killed_python_and_the_same_call_follows_it(self):
        code = f"import molrun; molrun.run('toy.yaml', hold={str(self.hold)!r}, out='long')"
        with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as python:
            self.wait_until(Path("long/began").exists)
            python.kill()
        self.when(lambda: self.stderr.getvalue().count("\n") > 1, self.hold.unlink)
        self.assertEqual(molrun.run("toy.yaml", hold=self.hold, out="long").metrics["answer"], 42)
        self.assertNotIn("resuming", self.stderr.getvalue())

    def test_an_interruption_cancels_a_run_that_the_same_call_follows(self):
        molrun.run("toy.yaml", hold=self.hold, out="long", detach=True)
        self.stderr.seek(self.stderr.truncate(0))
        self.when(lambda: self.stderr.getvalue().count("\n") > 1, self.interrupt)
        with self.assertRaises(KeyboardInterrupt):
            molrun.run("toy.yaml", hold=self.hold, out="long")
        self.assertEqual(molrun.status("long").status, "cancelled")

    def test_an_installed_module_finds_its_program(self):
        prefix = self.scratch / "prefix"
        shutil.copytree(SOURCE / "python", prefix / "share/molrun/python")
        (prefix / "bin").mkdir()
        (prefix / "bin/molrun").symlink_to(BUILD / "molrun")
        Path("molrun").symlink_to(prefix / "share/molrun/python/molrun")  # as the Debian package links it
        code = "import molrun; print(molrun.run('toy.yaml').status)"
        printed = subprocess.run([sys.executable, "-c", code], env={**os.environ, "PATH": os.defpath},
                                 capture_output=True, text=True, timeout=30)
        self.assertEqual(printed.stdout, "succeeded\n", printed.stderr)

    def test_a_missing_program_is_an_error_with_a_hint(self):
        os.environ["PATH"] = str(self.folder)
        self.assertIn("PATH", self.failure_of(molrun.status).hint)

    def test_the_package_has_the_programs_version(self):
        version = subprocess.check_output(["molrun", "--version"], text=True).split()[1]
        self.assertIn(f'version = "{version}"', (SOURCE / "python/pyproject.toml").read_text())

    def test_an_export_can_be_made_again(self):
        run = molrun.run("toy.yaml")
        self.assertEqual(run.export(), self.folder / f"{run.id}.zip")
        with zipfile.ZipFile(run.export()) as packed:
            self.assertIn("run.json", [Path(name).name for name in packed.namelist()])

    def test_a_class_holds_until_it_is_left(self):
        Path("class.yaml").write_text("format: 1\nname: bio301\nrecipes: [gromacs-md]\n")
        with contextlib.redirect_stdout(self.stderr):
            self.assertIn("absent.yaml", self.failure_of(molrun.join, "absent.yaml").message)
            molrun.join("class.yaml")
            self.assertIn("bio301", self.stderr.getvalue())
            molrun.leave()
        self.assertEqual(molrun.run("toy.yaml").status, "succeeded")


if __name__ == "__main__":
    unittest.main()
