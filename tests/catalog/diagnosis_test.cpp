#include "catalog/catalog.hpp"
#include "helpers/testing.hpp"

namespace molrun {
namespace {

std::string cause_of(const std::string& log) {
  static const std::vector<Signature> known = Catalog({source_folder()}).signatures();
  return diagnose({}, log, known).cause;
}

TEST(Diagnosis, NoBuiltInSignatureHidesAnother) {
  for (const auto& [name, file] : Catalog({source_folder()}).entries(Kind::diagnosis)) {
    for (const Signature& signature : load_signatures(file)) {
      EXPECT_EQ(cause_of("starting\n" + signature.example + "\nexiting\n"), signature.cause)
          << signature.name;
    }
  }
}

TEST(Diagnosis, TheLastKnownLineCountsAndAnUnknownLogGetsNone) {
  EXPECT_THAT(
      cause_of("No GPU/TPU found\nRuntimeError: HHSearch failed:\nCould find neither hhm_db nor a3m_db!"),
      HasSubstr("one of the six files"));
  EXPECT_EQ(cause_of("Traceback (most recent call last):\nZeroDivisionError: division by zero\n"), "");
}

TEST(Diagnosis, AVagueSignatureYieldsToAnEarlierLine) {
  EXPECT_THAT(cause_of("Ignoring visible gpu device\nTensorFlow sees only 0 of the 1 granted GPU(s)"),
              HasSubstr("not built for the GPU's target"));
}

TEST(Diagnosis, ShowsTheLineThatItRestsOn) {
  const Problem problem = diagnose({.excerpt = "Aborted"}, "hipErrorNoBinaryForGpu\nAborted",
                                   Catalog({source_folder()}).signatures());
  EXPECT_EQ(problem.excerpt, "hipErrorNoBinaryForGpu\n...\nAborted");
}

TEST(Diagnosis, AFaultySignatureIsRefusedAtItsLine) {
  Scratch scratch;
  const auto complaint = [&](const std::string& keys) {
    return complaint_of([&] {
      load_signatures(
          scratch.write("d.yaml", "format: 1\nsignatures:\n  a: {cause: c, fix: f, " + keys + "}"));
    });
  };
  EXPECT_THAT(complaint("pattern: 'x|'"), HasSubstr("d.yaml:3: the pattern matches every log"));
  EXPECT_THAT(complaint("pattern: x, example: y"), HasSubstr("does not match its example"));
  EXPECT_THAT(complaint("pattern: '('"), HasSubstr("not a regular expression"));
}

}  // namespace
}  // namespace molrun
