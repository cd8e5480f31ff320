#include "analysis/msa.hpp"

#include "analysis/formats/alignment.hpp"
#include "helpers/testing.hpp"
#include "support/process.hpp"

namespace molrun {
namespace {

MsaResult analysis_of(const fs::path& file, int threads = 2) {
  Backend backend({.threads = threads});
  return analyze_msa(read_alignment(file), 0.8, backend);
}

TEST(Msa, AgreesWithNeffy) {
  NEED_SAMPLES();
  for (const auto& [name, depth, neff] : {std::tuple("uniref90_hits.sto", 1550U, 601.404),
                                          {"bfd_uniclust_hits.a3m", 4400U, 3261.89},
                                          {"mgnify_hits.sto", 501U, 267.748}}) {
    const MsaResult msa = analysis_of(sample("alphafold/msa_neffy") / name);
    EXPECT_EQ(msa.depth, depth);
    EXPECT_EQ(msa.query.size(), 338U);
    EXPECT_NEAR(msa.neff, neff, 1e-5 * neff) << name;  // NEFFy sums in floats
    EXPECT_EQ(msa.neff, analysis_of(sample("alphafold/msa_neffy") / name, 7).neff);
  }
}

TEST(Msa, CountsWhatCoversEachResidue) {
  Scratch scratch;
  const MsaResult msa =
      analysis_of(scratch.write("a.a3m", ">q\nACDEF\n>same enough\nACDE-\n>other\n--kkWWW\n"));
  EXPECT_THAT(msa.coverage, ElementsAre(2, 2, 3, 3, 2));
  EXPECT_THAT(msa.residue_neff, ElementsAre(1, 1, 2, 2, 1.5));
  EXPECT_EQ(msa.neff, 2);
}

TEST(Msa, AComplexIsMeasuredChainByChain) {
  Backend backend({});
  // Over whole rows, the gaps of the long chain would make the two hits of the short one look alike.
  const std::string a3m = "#2,10\t2,1\n>101\t102\nACDEFGHIKLMN\n>a\nWW----------\n>b\nYkY----------\n";
  const ComplexMsa result = analyze_complex_msa(parse_alignment(a3m, "a"), 0.8, backend);
  ASSERT_THAT(names_of(result.chains), ElementsAre("A, B", "C"));
  EXPECT_EQ(result.chains[0].msa.neff, 3);
  EXPECT_EQ(result.chains[1].msa.depth, 1U);
  EXPECT_EQ(result.whole.residue_neff.front(), 3);
}

TEST(Alignment, ReadsTheSameFromEveryFormat) {
  Scratch scratch;
  for (const char* text :
       {">q\nACD\nEF\n>h\nA-wDEY\n", "#5\t1\r\n>q\r\nACDEF\r\n>h\r\nA-wDEY", ">q\nAC-DEF\n>h\nA-WDEY\n",
        "# STOCKHOLM 1.0\nq AC.D\nh A-wD\n#=GC RF xx.x\n\nq EF\nh EY\n//\n"}) {
    const fs::path file = scratch.write("a", text);
    EXPECT_THAT(read_alignment(file), ElementsAre("ACDEF", "A-DEY")) << text;
    ASSERT_EQ(capture({{"gzip", "--force", file}}).exit_code, 0);
    EXPECT_THAT(read_alignment(scratch / "a.gz"), ElementsAre("ACDEF", "A-DEY")) << text;
  }
  fs::resize_file(scratch / "a.gz", fs::file_size(scratch / "a.gz") - 6);
  EXPECT_THAT(complaint_of([&] { read_alignment(scratch / "a.gz"); }), HasSubstr("cut short"));
}

TEST(Alignment, SaysWhatIsWrongAndWhere) {
  Scratch scratch;
  for (const auto& [text, complaint] : {std::pair("", "holds no sequence"),
                                        {"ACDEF\n", "a:1: this is neither"},
                                        {">q\nACDEF\n>h\nACD\n", "a:3: sequence 2 has 3 columns"},
                                        {">q\nAC1EF\n", "a:2: '1' is neither"},
                                        {"# STOCKHOLM 1.0\nq ACD\nh ACD\n", "cut short"},
                                        {">a\nacgt\n>b\nacgta\n", "sequence 2 has 5 columns"},
                                        {">q\n---\n", "has no residue"}}) {
    EXPECT_THAT(complaint_of([&, text = text] { read_alignment(scratch.write("a", text)); }),
                HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace molrun
