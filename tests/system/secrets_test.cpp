// What a record keeps to itself, and what a user can see before running someone else's.
#include "system/fixture.hpp"

namespace molrun {
namespace {

using Secrets = InEachRuntime;
IN_EACH_RUNTIME(Secrets);

TEST_P(Secrets, ReachTheStepAndNoFileOfTheRun) {
  recipe(
      R"(steps: [{name: a, run: [sh, -c, 'echo "$HF_TOKEN|$MINE|$PROXY|$TOKENIZERS" | tr a-z A-Z; test -e go']}])");
  env["MINE"] = "my $own 'value'";
  EXPECT_TRUE(exits(1, run({"--env", "HF_TOKEN=hush", "--env", "MINE",
                            "--env=PROXY=http://me:whisper@127.0.0.1", "--env", "TOKENIZERS=plain"})));
  EXPECT_THAT(read("out/logs/a.log"), HasSubstr("HUSH|MY $OWN 'VALUE'|HTTP://ME:WHISPER@127.0.0.1|PLAIN"));
  EXPECT_EQ(capture(command({"grep", "-rlE", "hush|whisper|own 'value", "out"})).out, "");
  EXPECT_THAT(read("out/run.json"), HasSubstr("plain"));

  const Output resumed = molrun({"resume", "out"});
  EXPECT_TRUE(exits(3, resumed));
  EXPECT_THAT(resumed.err, HasSubstr("export HF_TOKEN="));
  EXPECT_THAT(molrun({"reproduce", "out", "--plan"}).err, HasSubstr("if it needs it, add --env MINE"));
}

using Strangers = InPodman;

TEST_F(Strangers, RecordOrRecipeShowsWhatItWouldMountAndRunWithoutRunningIt) {
  fs::create_directory(path() / "private");
  recipe("steps: [{name: a, network: true, run: [sh, -c, 'echo ran >> count; false']}]");
  ASSERT_TRUE(exits(1, run({"--bind", "private:/there"})));
  EXPECT_THAT(molrun({"resume", "out", "--plan"}).out,
              AllOf(testing::ContainsRegex("private +to read and write, as /there"),
                    testing::ContainsRegex("the network +in step a"), HasSubstr("echo ran"),
                    Not(HasSubstr("Problems"))));
  EXPECT_THAT(molrun({"reproduce", "out", "--plan"}).out,
              AllOf(HasSubstr("echo ran"), Not(HasSubstr("/there"))));
  EXPECT_THAT(molrun({"plan", "r.yaml", "--runtime", "host"}).out, HasSubstr("There is no container"));
  EXPECT_EQ(read("out/count"), "ran\n");
}

}  // namespace
}  // namespace molrun
