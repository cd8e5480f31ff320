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

using SecretNames = SystemTest;

TEST_F(SecretNames, AreToldInTheirUsualSpellingsAndThoseOfTheSettingsComeBackOnResume) {
  recipe(R"(steps: [{name: a, run: ['true']}, {name: b, run: [printenv, LICENSE_KEY]}])");
  Strings options{"--until", "a", "--out", "first", "--env=U=https://hush@127.0.0.1/x"};
  for (const std::string& name : words("PGPASSWORD DB_PASS GITHUB_PAT HFTOKEN API_KEYS MYSQL_PWD")) {
    options.push_back("--env=" + name + "=hush");
  }
  ASSERT_TRUE(exits(0, run(options)));
  write("home/config.yaml", "format: 1\nenv: {LICENSE_KEY: hush}");
  ASSERT_TRUE(exits(0, run({"--until", "a"})));
  EXPECT_EQ(capture(command({"grep", "-rl", "hush", "first", "out"})).out, "");
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(read("out/logs/b.log"), "hush\n");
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

TEST_F(Strangers, PlanHidesNoVariableOfALaterStepAndNoFolderOfALaterPoint) {
  for (const char* name : {"one", "two"}) fs::create_directory(path() / name);
  recipe(R"(params: {d: {type: directory, writable: true, help: "\e[2K\rhidden"}}
steps: [{name: a, run: [ls, "{{d}}"]}, {name: b, run: ["\e[2K\rbash"], env: {BASH_ENV: x}}])");
  EXPECT_THAT(molrun({"plan", "r.yaml", "--sweep", "d=one,two"}).out,
              AllOf(HasSubstr("With BASH_ENV=x"), testing::ContainsRegex("two +to read and write")));
  EXPECT_THAT(molrun({"run", "r.yaml", "--help"}).out, AllOf(HasSubstr("hidden"), Not(HasSubstr("\x1b"))));
  const std::string line = shell_line({{launcher.back(), "plan", "r.yaml", "--d", "one", "--script"}});
  EXPECT_THAT(capture(command({"script", "-qc", line, "/dev/null"})).out,
              AllOf(HasSubstr("BASH_ENV"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace molrun
