// Past a limit comes a refusal that names it.
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Limits : public SystemTest {
 protected:
  std::string refusal_of(const Strings& args) {
    const Output output = molrun(args);
    EXPECT_TRUE(exits(2, output));
    return output.err;
  }
};

TEST_F(Limits, OfAFileCountWhatItUnpacksTo) {
  fs::resize_file(write("database.fasta", ">a\nMKT"), 100'000'001);
  EXPECT_THAT(refusal_of({"plan", "alphafold", "database.fasta"}),
              HasSubstr("database.fasta: it holds over 100 MB"));
  ASSERT_TRUE(exits(0, capture(command({"gzip", "-1", "database.fasta"}))));
  EXPECT_THAT(refusal_of({"plan", "alphafold", "database.fasta.gz"}), HasSubstr("it holds over 100 MB"));
  fs::resize_file(write("hits.a3m", ">a\nMKT"), 33'000'000'000);
  EXPECT_THAT(refusal_of({"analyze", "msa", "hits.a3m"}), HasSubstr("it holds over 32"));
}

TEST_F(Limits, StopASmallGzipBeforeItFillsTheMemory) {
  // A gzip file may be many joined together. This one unpacks to 10 GB.
  const auto write_bomb = [&](const std::string& name, const std::string& unit) {
    const fs::path part = write("part", join(Strings(1'000'000 / unit.size(), unit), ""));
    const std::string packed = capture({{"gzip", "--stdout", part}}).out;
    write(name, join(Strings(10'000, packed), ""));
  };
  launcher.insert(launcher.begin(), {"prlimit", "--data=1000000000"});
  write_bomb("line.a3m.gz", std::string(1000, 'A'));
  EXPECT_THAT(refusal_of({"analyze", "msa", "line.a3m.gz"}), HasSubstr(":1: this line holds over 10 MB"));
  write_bomb("rows.a3m.gz", ">a\n" + std::string(997, 'A') + "\n");
  EXPECT_THAT(refusal_of({"analyze", "msa", "rows.a3m.gz"}), HasSubstr("the most for a gzip file of"));
  fs::rename(path() / "rows.a3m.gz", path() / "model.pdb.gz");
  EXPECT_THAT(refusal_of({"analyze", "fold", "model.pdb.gz"}), HasSubstr("it holds over 500 MB"));
  EXPECT_THAT(refusal_of({"plan", "gromacs-md", "model.pdb.gz"}), HasSubstr("it holds over 500 MB"));
}

TEST_F(Limits, OfASweepCountAllItsRanges) {
  const std::string ranges = join(Strings(10'000, "1..99999"), ",");
  EXPECT_THAT(refusal_of({"plan", "gromacs-bench", "--sweep", "steps=" + ranges}),
              HasSubstr("over 100000 points"));
}

TEST_F(Limits, OfYamlCountItsDepthAndWhatItsAliasesStandFor) {
  recipe("steps: " + std::string(100'000, '[') + std::string(100'000, ']'));
  EXPECT_THAT(refusal_of({"plan", "r.yaml"}), HasSubstr("too deeply nested"));
  recipe("steps: &all [*all, *all]");
  EXPECT_THAT(refusal_of({"plan", "r.yaml"}), HasSubstr("stands inside what it refers to"));
  recipe("examples: [&long " + std::string(100'000, 'a') + ", " + join(Strings(5'000, "*long"), ", ") + "]");
  EXPECT_THAT(refusal_of({"plan", "r.yaml"}), HasSubstr("with its aliases expanded"));
}

}  // namespace
}  // namespace molrun
