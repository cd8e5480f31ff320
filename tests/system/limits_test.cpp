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
