// --verbose shows what molrun does, and changes nothing else.
#include "system/fixture.hpp"

namespace molrun {
namespace {

using Verbose = SystemTest;

TEST_F(Verbose, ShowsCommandsAndExitCodesWhereverItStandsBeforeTheDashes) {
  const Strings exec{"exec", "debian", "--runtime", "host", "--env", "MY_TOKEN=hush", "--", "false"};
  for (const int position : {0, 1, 2, 6, 8}) {
    Strings args = exec;
    args.insert(args.begin() + position, "--verbose");
    const Output output = molrun(args);
    EXPECT_TRUE(exits(1, output));
    EXPECT_THAT(output.err, Not(HasSubstr("hush")));
    EXPECT_EQ(contains(output.err, "debug: running ") && contains(output.err, "exited with 1"), position < 8)
        << output.err;
  }
}

TEST_F(Verbose, IsNotNeededForTheRunsLogAndStaysOutOfAStepsLog) {
  recipe("steps: [{name: a, run: [sh, -c, 'echo own; exit 7']}]");
  EXPECT_TRUE(exits(1, run()));
  EXPECT_THAT(read("out/logs/_molrun-details.log"),
              AllOf(testing::ContainsRegex("running .*echo own"), HasSubstr("exited with 7")));
  EXPECT_THAT(molrun({"resume", "out", "--verbose"}).err, testing::ContainsRegex("debug: .*echo own"));
  EXPECT_THAT(read("out/logs/a.log"), AllOf(HasSubstr("own\n"), Not(HasSubstr("debug"))));
}

TEST_F(Verbose, LeavesAJobsScriptAlone) {
  recipe("params: {label: {default: a}}\nsteps: [{name: a, run: [echo, '{{label}}']}]");
  const auto script = [&](Strings args) {
    append(args,
           {"--label", "--verbose", "--runtime", "host", "--site", "slurm", "--script", "--out", "out"});
    return molrun(args).out;
  };
  const std::string plain = script({"plan", "r.yaml"});
  EXPECT_THAT(plain, HasSubstr("--label --verbose"));
  EXPECT_EQ(script({"--verbose", "plan", "r.yaml"}), plain);
  EXPECT_EQ(script({"plan", "--verbose", "r.yaml", "--verbose=true"}), plain);
}

TEST_F(Verbose, AfterTheCommandBelongsToARecipeThatHasSuchAParameter) {
  recipe("params: {verbose: {default: low}}\nsteps: [{name: a, run: [echo, '{{verbose}}']}]");
  EXPECT_THAT(run({"--verbose", "high"}).err, Not(HasSubstr("debug: ")));
  EXPECT_EQ(read("out/logs/a.log"), "high\n");
  EXPECT_THAT(molrun({"--verbose", "run", "r.yaml", "--runtime", "host", "--out", "two"}).err,
              HasSubstr("debug: "));
  EXPECT_EQ(read("two/logs/a.log"), "low\n");
}

}  // namespace
}  // namespace molrun
