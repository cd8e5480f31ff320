"""Each lab's notebook from top to bottom in a real Jupyter kernel, with smaller sizes."""
import os
import shutil
import unittest

from molrun_case import SOURCE, KernelCase


class Labs(KernelCase):
    def execute(self, lab, **parameters):
        """Returns the text and the reports that the notebook shows."""
        import nbformat

        notebook = nbformat.read(SOURCE / f"docs/labs/{lab}.ipynb", as_version=4)
        nbformat.validate(notebook)
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self.assertEqual([cell.outputs for cell in code], [[]] * len(code), "the notebook stores outputs")
        self.assertEqual(code[0].metadata.tags, ["parameters"])
        for name, value in parameters.items():
            self.assertRegex(code[0].source, f"(?m)^{name} = ")
            code[0].source += f"\n{name} = {value!r}"
        self.client_for(notebook).execute()
        return self.text_of(code), self.pages_of(code)

    def need_gromacs(self):
        self.need(shutil.which("gmx"), "GROMACS")

    def test_scaling(self):
        self.need_gromacs()
        self.need(len(os.sched_getaffinity(0)) > 1, "two CPUs")
        text, (one, comparison, sweep) = self.execute("scaling", steps=40, cpu_counts=[1, 2, 4096])
        self.assertIn("CPU counts that you can use: [1, 2]", text)
        self.assertIn("median of 3", text)
        self.assertRegex(text, r"cpus=1: [\d.]+ ns/day\s+cpus=2: [\d.]+ ns/day")
        self.assertIn("ns/day", one)
        self.assertIn("Against gromacs-bench-", comparison)
        self.assertIn("CPU-hours per ns", sweep)

    def test_water(self):
        self.need_gromacs()
        self.provide("1vii.pdb")
        text, (report,) = self.execute("water", equilibration=0.1, length=0.0001, cpus=1)
        self.assertIn("Step topology", text)
        self.assertRegex(text, r"SOL +\d{4}\nNA +\d+\nCL +\d+")
        self.assertRegex(text, r"temperature: \d{3} K\s+density: \d{3,4} kg/m3\s+RMSD .*: 0\.\d+ nm")
        self.assertIn("0.0001 ns of", report)

    def test_prediction(self):
        self.provide("dimer")
        text, (report,) = self.execute("prediction")
        self.assertIn("model 1: mean_plddt 68.32, ptm 0.63, iptm 0.60, ipsae 0.31", text)
        self.assertRegex(text, "rank +aligned on +scored +ipSAE")
        self.assertIn("ipSAE", report)

    def test_ligand(self):
        self.need_gromacs()
        programs = os.environ.get("MOLRUN_TEST_PREPARATION")
        self.need(programs, "the preparation image's programs; see MOLRUN_TEST_PREPARATION")
        os.environ["PATH"] = f"{programs}/bin:{os.environ['PATH']}"
        self.provide("4cup.cif")
        text, (report, bonds) = self.execute("ligand", equilibration=0.04, length=0.00004, cpus=1)
        self.assertRegex(text, r"ZYB +1\nSOL")
        self.assertIn("The ligand touches the protein in 100% of the frames.", text)
        self.assertRegex(text, r"ILE 1950: \d+% of the frames")
        self.assertRegex(text, r"ZYB_f +1 +ZYB +F ")
        self.assertIn("GAFF2", report)
        self.assertIn("Hydrogen bonds", bonds)


if __name__ == "__main__":
    unittest.main()
