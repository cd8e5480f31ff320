// Running a user's recipe.
#include <sys/stat.h>
#include <unistd.h>

#include "support/hash.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

using Running = InEachRuntime;
IN_EACH_RUNTIME(Running);

TEST_P(Running, TheSecondStepIsGeneratedFromTheFirstStepsResult) {
  recipe(R"(steps:
  - {name: count, run: [sh, -c, 'echo lines: 1; echo lines: $((6 * 7))'], metrics: {lines: 'lines: (\d+)'}}
  - {name: make, run: [touch, "{{steps.count.lines}}.txt"], outputs: ["{{steps.count.lines}}.txt"]})");
  ASSERT_TRUE(exits(0, run()));
  EXPECT_TRUE(is_present(path() / "out/42.txt"));
  EXPECT_EQ(status().metrics, (Values{{"lines", std::int64_t{42}}}));
  EXPECT_EQ(status().steps[1].argv.back(), "42.txt");
}

TEST_P(Running, AwkwardPathsAndValuesArriveAsTyped) {
  if (runtime == "pyxis") GTEST_SKIP() << "it refuses such paths, as Containers tests";
  std::string odd = R"(a b,c:d=e "f" 'g' $HOME `h` \ {{label}} Å水)";
  if (runtime == "podman" && capture({{"podman", "--version"}}).out.starts_with("podman version 3.")) {
    std::erase(odd, ':');  // it binds a path with a colon or with a comma, but not one with both
  }
  recipe(R"(params: {file: {type: file, positional: true}, folder: {type: directory}, label: {}}
steps:
  - name: show
    env: {FROM_RECIPE: "{{label}}"}
    run: [sh, -c, 'cat "$1" "$2/inner"; printf "%s\n" "$3" "$FROM_RECIPE" "$FROM_USER" "${1##*/}" "${PWD##*/}"',
          sh, "{{file}}", "{{folder}}", "{{label}}"])");
  write("f" + odd, "file\n");
  write("d" + odd + "/inner", "inner\n");
  ASSERT_TRUE(exits(0, molrun({"run", "r.yaml", "f" + odd, "--folder", "d" + odd, "--label", odd, "--env",
                               "FROM_USER=" + odd, "--out", "o" + odd, "--runtime", runtime})));
  EXPECT_EQ(read("o" + odd + "/logs/show.log"),
            join({"file", "inner", odd, odd, odd, "f" + odd, "o" + odd, ""}, "\n"));
}

// Each waits for the other's file, so they can only succeed together.
TEST_P(Running, StepsRunSideBySideWhenTheirNeedsAllow) {
  recipe(R"(steps:
  - {name: a, run: [timeout, 60, sh, -c, 'touch a; until [ -e b ]; do sleep 0.02; done']}
  - {name: b, run: [timeout, 60, sh, -c, 'touch b; until [ -e a ]; do sleep 0.02; done; sleep 0.2; touch late'], needs: []}
  - {name: c, run: [ls, late], needs: [a, b]})");
  EXPECT_TRUE(exits(0, run()));
}

TEST_P(Running, AFailedStepShowsTheLinesThatMatter) {
  recipe(R"(steps:
  - {name: a, run: [sh, -c, 'seq 500; echo "Error: no such residue" >&2; seq 1000 1500; exit 7']}
  - {name: b, run: ["true"]})");
  const Output output = run();
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err, AllOf(HasSubstr("step 'a' failed: exit code 7"), HasSubstr("no such residue"),
                                Not(HasSubstr("1250\n"))));
  EXPECT_EQ(step_statuses(), "a:failed b:skipped");
  EXPECT_EQ(status().steps[0].exit_code, 7);
  EXPECT_THAT(read("out/report.html"), HasSubstr("no such residue"));
}

TEST_P(Running, NothingOutlivesItsStep) {
  recipe("steps: [{name: a, run: [sh, -c, 'setsid sleep 600 & sleep 0.1']}]");
  EXPECT_TRUE(exits(0, run()));
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_P(Running, AProgramThatIsMissingIsNamed) {
  recipe("steps: [{name: a, run: [no-such-program]}]");
  const Output output = run();
  EXPECT_TRUE(exits(runtime == "host" ? 3 : 1, output));
  EXPECT_THAT(output.err, HasSubstr("'no-such-program'"));
}

TEST_P(Running, TheScriptOfAPlanDoesWhatRunDoes) {
  recipe("params: {f: {type: file}}\nsteps: [{name: a, run: [cp, '{{f}}', sub/copy], outputs: [sub/copy]}]");
  write("it's here", "text");
  ASSERT_TRUE(exits(0, molrun({"exec", "debian", "--runtime", runtime, "--", "true"})));
  const Output script =
      molrun({"plan", "r.yaml", "--f", "it's here", "--out", "by hand", "--runtime", runtime, "--script"});
  EXPECT_FALSE(is_present(path() / "by hand"));
  EXPECT_TRUE(exits(0, capture(command({"sh", "-c", script.out}))));
  EXPECT_EQ(read("by hand/sub/copy"), "text");
  EXPECT_NE(capture(command({"sh", "-c", script.out})).exit_code, 0) << "a second time would overwrite";
}

TEST_P(Running, ExecWorksInTheCurrentFolderAndGivesBackTheExitCode) {
  const Output output = molrun({"exec", "debian", "--runtime", runtime, "--env", "A=b c", "--", "sh", "-c",
                                "echo $A | tee made; exit 5"});
  EXPECT_TRUE(exits(5, output));
  EXPECT_EQ(output.out, "b c\n");
  EXPECT_EQ(read("made"), "b c\n");
}

using Verdict = SystemTest;

TEST_F(Verdict, AnExitCodeOfZeroIsNotEnough) {
  for (const auto& [keys, cause] :
       std::map<std::string, std::string>{{"outputs: [result.txt]", "did not write result.txt"},
                                          {"metrics: {e: 'E=(.*)'}", "gave no e"},
                                          {"metrics: {e: 'is (.*)'}", "'nan', which is not a number"}}) {
    fs::remove_all(path() / "out");
    recipe("steps: [{name: a, run: [echo, energy is nan], " + keys + "}]");
    const Output output = run();
    EXPECT_TRUE(exits(1, output));
    EXPECT_THAT(output.err, HasSubstr(cause));
    EXPECT_EQ(step_statuses(), "a:failed");
  }
}

using Summaries = SystemTest;

TEST_F(Summaries, DoNotOverwriteAStepsFileOfTheSameName) {
  recipe("steps: [{name: a, run: [sh, -c, 'echo mine | tee report.html run.json']}]");
  EXPECT_TRUE(exits(0, run()));
  EXPECT_EQ(read("out/previous/1/report.html") + read("out/previous/1/run.json"), "mine\nmine\n");
}

using Cpus = SystemTest;

TEST_F(Cpus, StepsThatTogetherNeedMoreThanThereAreTakeTurns) {
  recipe(R"(steps:
  - {name: a, cpus: all, run: &alone [sh, -c, 'mkdir busy && sleep 0.2 && rmdir busy']}
  - {name: b, cpus: 1, needs: [], run: *alone})");
  EXPECT_TRUE(exits(0, run()));
}

using Isolation = InPodman;

TEST_F(Isolation, HaveNoNetworkUnlessTheStepAsks) {
  recipe(R"(steps:
  - {name: closed, run: [readlink, /proc/self/ns/net]}
  - {name: devices, run: [grep, -o, '[a-z0-9]*:', /proc/net/dev]}
  - {name: open, run: [readlink, /proc/self/ns/net], network: true})");
  ASSERT_TRUE(exits(0, run()));
  const std::string own = fs::read_symlink("/proc/self/ns/net").string() + "\n";
  EXPECT_NE(read("out/logs/closed.log"), own);
  EXPECT_THAT(read("out/logs/devices.log"), AllOf(HasSubstr("lo:"), Not(HasSubstr("eth"))));
  EXPECT_EQ(read("out/logs/open.log"), own);
}

TEST_F(Isolation, CannotChangeInputsOrReadOnlyStorage) {
  recipe(R"(params: {file: {type: file}, data: {type: directory}}
steps:
  - name: a
    run: [sh, -c, 'for f; do (echo changed >> "$f") 2>/dev/null && echo "$f"; done; true',
          sh, "{{file}}", "{{data}}/x", /shared/x, /scratch/x])");
  for (const char* file : {"file", "data/x", "shared/x", "scratch/x"}) write(file, "");
  write("site.yaml",
        "format: 1\nname: lab\nruntime: podman\nbinds: ['" + path().string() + "/shared:/shared:ro']");
  ASSERT_TRUE(exits(
      0, run({"--file", "file", "--data", "data", "--site", "site.yaml", "--bind", "scratch:/scratch"})));
  EXPECT_EQ(read("out/logs/a.log"), "/scratch/x\n");
  EXPECT_EQ(read("scratch/x"), "changed\n");
}

TEST_F(Isolation, ALinkOutOfADatasetIsPointedOut) {
  recipe("params: {data: {type: directory}}\nsteps: [{name: a, run: [cat, '{{data}}/link']}]");
  const fs::path target = write("elsewhere", "");
  write_link(path() / "data/link", target);
  EXPECT_THAT(run({"--data", "data"}).err, HasSubstr("add --bind " + target.string() + ":ro"));
  const Output bound = molrun({"run", "r.yaml", "--data", "data", "--bind", target.string() + ":ro"});
  EXPECT_TRUE(exits(0, bound));
  EXPECT_THAT(bound.err, Not(HasSubstr("warning")));
}

TEST_F(Isolation, PodmansOwnFailureIsNotBlamedOnTheStep) {
  recipe("steps: [{name: a, run: ['true']}]");
  const Output output = run({"--bind", write("file", "").string() + ":/etc"});
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, HasSubstr("Podman could not start its container"));
}

TEST_F(Isolation, TheRecordHoldsWhatReproducingNeeds) {
  recipe(
      "params: {f: {type: file}, n: {type: int, default: 3}}\nsteps: [{name: a, run: [cp, '{{f}}', copy]}]");
  write("in.txt", "abc");
  ASSERT_TRUE(exits(0, run({"--f", "in.txt"})));
  const Record record = decode_file<Record>(path() / "out/run.json").value();
  EXPECT_EQ(record.status, Status::succeeded);
  EXPECT_EQ(record.recipe.text, read("r.yaml"));
  EXPECT_EQ(record.params.at("n"), Value(std::int64_t{3}));
  EXPECT_EQ(record.inputs.back().sha256, sha256("abc"));
  EXPECT_THAT(record.image.id.value(), testing::MatchesRegex("sha256:[0-9a-f]{64}"));
  EXPECT_GE(record.machine.cpus, 1);
  EXPECT_GT(record.steps[0].seconds, 0);
  EXPECT_LE(record.started, record.steps[0].started);
  EXPECT_LE(record.steps[0].ended, record.ended);
  struct stat copy {};
  ::stat((path() / "out/copy").c_str(), &copy);
  EXPECT_EQ(copy.st_uid, ::geteuid());

  const Output plan = molrun({"plan", "r.yaml", "--f", "in.txt", "--out", "out"});
  EXPECT_THAT(plan.out, HasSubstr(shell_line({record.steps[0].argv}) + "\n"));
}

}  // namespace
}  // namespace molrun
