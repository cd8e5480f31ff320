// Runs the manual's examples. A block marked `file=NAME` is saved under that name. In a `console` block,
// each "$ " line is run, and must print the lines below it, in which "..." stands for anything.
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Docs : public InPodman {
 protected:
  // Returns how many commands it ran.
  int run_page(const std::string& page) {
    env["PATH"] = build_folder().string() + ":" + variable(own_environment(), "PATH");
    int commands = 0;
    const Strings lines = split(read_file(source_folder() / page), '\n');
    const auto is_fence = [](const std::string& line) { return line.starts_with("```"); };
    for (auto open = std::ranges::find_if(lines, is_fence); open != lines.end();) {
      const auto close = std::find_if(open + 1, lines.end(), is_fence);
      const Strings block(open + 1, close);
      if (contains(*open, " file=")) {
        write(split(*open, '=').back(), join(block, "\n") + "\n");
      } else if (*open == "```console") {
        commands += run_session(block);
      } else {
        EXPECT_NE(*open, "```yaml") << "an example that no test sees: " << block.front();
      }
      open = std::find_if(close + 1, lines.end(), is_fence);
    }
    return commands;
  }

 private:
  int run_session(const Strings& block) {
    int commands = 0;
    std::string printed;
    for (const std::string& line : block) {
      if (line.starts_with("$ ")) {
        const Output output = capture(command({"sh", "-c", line.substr(2)}));
        printed = output.err + output.out;
        const bool shows_an_error = &line != &block.back() && (&line)[1].starts_with("error:");
        EXPECT_EQ(output.exit_code != 0, shows_an_error) << line << "\n" << printed;
        ++commands;
        continue;
      }
      for (const std::string& part : split(replace_all(line, "...", "\n"), '\n')) {
        EXPECT_THAT(printed, HasSubstr(part));
      }
    }
    return commands;
  }
};

TEST_F(Docs, TheRecipeReferenceWorksAsWritten) { EXPECT_GE(run_page("docs/recipes.md"), 5); }

TEST_F(Docs, ThePageOnRunsWorksAsWritten) { EXPECT_GE(run_page("docs/runs.md"), 3); }

TEST_F(Docs, ThePageOnSitesWorksAsWritten) { EXPECT_GE(run_page("docs/sites.md"), 2); }

TEST_F(Docs, ThePageOfEachSiteWorksAsWritten) {
  for (const char* page : {"docs/sites/aac.md", "docs/sites/zenith.md", "docs/sites/brcf.md"}) {
    EXPECT_GE(run_page(page), 1) << page;
  }
}

TEST_F(Docs, ThePageOnGpusWorksAsWritten) {
  use_gpus(0);
  EXPECT_GE(run_page("docs/gpus.md"), 1);
}

TEST_F(Docs, ThePageOnPyTorchWorksAsWritten) { EXPECT_GE(run_page("docs/pytorch.md"), 2); }

TEST_F(Docs, ThePageOnCheckingANodeWorksAsWritten) { EXPECT_GE(run_page("docs/node-check.md"), 1); }

TEST_F(Docs, ThePageOnTroubleWorksAsWritten) { EXPECT_GE(run_page("docs/troubleshooting.md"), 2); }

TEST_F(Docs, ThePageOnSlurmWorksAsWritten) { EXPECT_GE(run_page("docs/slurm.md"), 3); }

TEST_F(Docs, ThePagesOnPredictionWorkAsWritten) {
  EXPECT_GE(run_page("docs/prediction.md"), 7);
  EXPECT_GE(run_page("docs/alphafold.md"), 2);
}

TEST_F(Docs, ThePageOnGromacsWorksAsWritten) { EXPECT_GE(run_page("docs/gromacs.md"), 2); }

TEST_F(Docs, ThePageOnPreparationWorksAsWritten) { EXPECT_GE(run_page("docs/preparation.md"), 1); }

TEST_F(Docs, ThePageOnTeachingWorksAsWritten) { EXPECT_GE(run_page("docs/teaching.md"), 2); }

TEST_F(Docs, TheLabOnScalingWorksAsWritten) { EXPECT_GE(run_page("docs/labs/scaling.md"), 4); }

TEST_F(Docs, TheLabOnAProteinInWaterWorksAsWritten) {
  NEED_SAMPLES();
  fs::copy(sample("gromacs/pdb-villin/1vii_3frames.pdb"), path() / "1vii.pdb");
  EXPECT_GE(run_page("docs/labs/water.md"), 4);
}

TEST_F(Docs, TheLabOnAPredictionWorksAsWritten) {
  NEED_SAMPLES();
  fs::copy(sample("alphafold/colabfold_afanalysis"), path() / "dimer", fs::copy_options::recursive);
  EXPECT_GE(run_page("docs/labs/prediction.md"), 2);
}

TEST_F(Docs, ThePageOnAnalysisWorksAsWritten) { EXPECT_GE(run_page("docs/analysis.md"), 4); }

TEST_F(Docs, ThePageOnStorageWorksAsWritten) { EXPECT_GE(run_page("docs/storage.md"), 1); }

TEST_F(Docs, ThePageOnContainersWorksAsWritten) { EXPECT_GE(run_page("docs/containers.md"), 1); }

}  // namespace
}  // namespace molrun
