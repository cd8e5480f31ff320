"""What the Python module shows in a real Jupyter kernel."""
import os
import signal
import threading
import unittest
from pathlib import Path

from molrun_case import RECIPE, KernelCase

import molrun


class Kernel(KernelCase):
    def client_of(self, *sources):
        from nbformat import v4

        Path("toy.yaml").write_text(RECIPE)
        cells = [v4.new_code_cell(source) for source in ["import molrun", *sources]]
        return self.client_for(v4.new_notebook(cells=cells), allow_errors=True)

    def test_progress_is_one_line_and_the_report_follows(self):
        client = self.client_of("molrun.run('toy.yaml')")
        updates = []
        process_message = client.process_message

        def note_update(message, *more):
            if message["msg_type"] == "update_display_data":
                updates.append(message["content"]["data"]["text/plain"])
            return process_message(message, *more)

        client.process_message = note_update
        cell = client.execute().cells[1]
        self.assertEqual(updates, ["[1/3] write: Write the text", "[2/3] wait", "[3/3] answer", ""])
        self.assertEqual([output.output_type for output in cell.outputs], ["display_data", "execute_result"])
        self.assertIn("succeeded", self.text_of([cell]))
        self.assertIn("answer", self.pages_of([cell])[0])

    def test_a_warning_stays_and_a_failure_has_no_traceback(self):
        self.provide("dimer")
        cells = self.client_of("scores = molrun.analyze('fold', 'dimer', best='best.cif')",
                               "molrun.run('toy.yaml', '<b>no luck', exit_code=3)").execute().cells
        self.assertIn("warning: the best model keeps its format", self.text_of(cells[1:2]))
        self.assertRegex(self.text_of(cells[2:]).strip(),
                         r"^error: step 'write' failed: exit code 3\n  \| <b>no luck\n  hint: .*$")

    def test_a_step_does_not_get_the_kernels_backend_for_plots(self):
        Path("plot.yaml").write_text("format: 1\nname: plot\nimage: debian\n"
                                     "steps: [{name: check, run: [sh, -c, '! printenv MPLBACKEND']}]\n")
        cells = self.client_of("molrun.run('plot.yaml').status").execute().cells
        self.assertEqual(self.text_of(cells).strip(), "'succeeded'")

    def test_interrupting_the_kernel_cancels_the_run(self):
        client = self.client_of(f"molrun.run('toy.yaml', hold={str(self.folder)!r}, out='long')")

        def interrupt():
            self.wait_until(Path("long/began").exists)
            os.killpg(client.km.provisioner.pgid, signal.SIGINT)  # as Jupyter's stop button does

        thread = threading.Thread(target=interrupt)
        thread.start()
        cells = client.execute().cells
        thread.join()
        self.assertEqual(self.text_of(cells).strip(), "Interrupted: molrun has stopped.")
        self.assertEqual(molrun.status("long").status, "cancelled")
        self.assertTrue(Path("long/checkpoint").exists())


if __name__ == "__main__":
    unittest.main()
