// Runs that are made of other runs: steps that are recipes, named outputs, and an image for each step.
#include <random>
#include <thread>

#include "execution/run_folder.hpp"
#include "runtimes/runtime.hpp"
#include "support/time.hpp"
#include "system/cluster_fixture.hpp"

namespace molrun {
namespace {

constexpr const char* maker_recipe = R"(format: 1
name: maker
image: gromacs
params: {label: {default: none}}
steps:
  - {name: write, run: [sh, -c, 'echo ran >> count; command -v gmx >/dev/null && printf %s "$0" > note.txt', "{{label}}"]}
outputs: {text: note.txt})";

constexpr const char* pipeline_recipe = R"(format: 1
name: pipeline
params:
  label: {default: first}
steps:
  - name: make
    recipe: ./maker.yaml
    with: {label: "{{label}}"}
  - name: count
    image: debian
    run: [sh, -c, '! command -v gmx && wc -c "$0"', "{{steps.make.outputs.text}}"]
    metrics:
      bytes: {pattern: '^(\d+)'}
outputs:
  note: "{{steps.make.outputs.text}}")";

// A recipe that copies its input, and counts how often it has done so.
constexpr const char* copier_recipe = R"(format: 1
name: copier
image: debian
params: {from: {type: file, positional: true}}
steps:
  - {name: half, run: [sh, -c, 'echo >> half-ran; sleep 0.02; cat "$0" > half', "{{from}}"], outputs: [half]}
  - {name: whole, run: [sh, -c, 'echo >> whole-ran; [ ! -e ../fail ] && cp half copy && echo 7'], metrics: {seven: '^(\d)'}}
outputs: {copy: copy})";

constexpr const char* chain_steps = R"(params: {data: {type: file}}
steps:
  - {name: a, recipe: copier.yaml, with: {from: "{{data}}"}}
  - {name: b, recipe: copier.yaml, inputs: ["{{steps.a.outputs.copy}}"]}
  - {name: c, run: [sh, -c, 'echo >> c-ran; cat "$0" > end; echo $1', "{{steps.b.outputs.copy}}", "{{steps.b.seven}}"], outputs: [end]}
outputs: {end: end})";

class Pipeline : public SystemTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "slurm") use_cluster();
    env["MOLRUN_SITE"] = GetParam();
    write("copier.yaml", copier_recipe);
    write("data.txt", "old");
    recipe(chain_steps);
  }

  // How often each of the steps has run.
  std::string counts() {
    std::string text;
    for (const char* file : {"a/half", "a/whole", "b/half", "b/whole", "c"}) {
      text += std::to_string(read(fmt::format("out/{}-ran", file)).size());
    }
    return text;
  }
};

INSTANTIATE_TEST_SUITE_P(On, Pipeline, testing::Values("local", "slurm"),
                         [](const auto& test) { return test.param; });

TEST_P(Pipeline, RunsAChildAndAStepInTwoImages) {
  write("maker.yaml", maker_recipe);
  write("pipeline.yaml", pipeline_recipe);
  EXPECT_THAT(molrun({"prepare", "pipeline.yaml", "--runtime", "podman"}).out,
              AllOf(HasSubstr("gromacs"), HasSubstr("debian")));
  ASSERT_TRUE(exits(
      0, molrun({"run", "pipeline.yaml", "--label", "seventh", "--runtime", "podman", "--out", "out"})));
  const Record record = status();
  EXPECT_EQ(number_in(record.metrics, "bytes"), 7);
  EXPECT_EQ(record.named_outputs.at("note"), "make/note.txt");
  EXPECT_EQ(read("out/make/note.txt"), "seventh");
  EXPECT_EQ(step_statuses(), "make:succeeded count:succeeded");

  fs::remove(path() / "maker.yaml");
  ASSERT_TRUE(exits(0, molrun({"reproduce", "out", "--out", "again"})));
  EXPECT_EQ(status("again").agrees, true);
}

TEST_P(Pipeline, AResumeRedoesOnlyWhatIsUnfinishedChangedOrGone) {
  ASSERT_TRUE(exits(0, run({"--data", "data.txt", "--until", "a"})));
  EXPECT_EQ(counts(), "11000");
  write("out/fail", "");
  const Output failed = molrun({"resume", "out"});
  EXPECT_TRUE(exits(1, failed));
  EXPECT_THAT(failed.err, HasSubstr("in step 'b', step 'whole' failed"));
  EXPECT_EQ(step_statuses(), "a:succeeded b:failed c:skipped");
  fs::remove(path() / "out/fail");
  const auto resume = [&] {
    EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
    return counts() + " " + read("out/end");
  };
  EXPECT_EQ(resume(), "11121 old");
  EXPECT_EQ(resume(), "11121 old");
  fs::remove(path() / "out/b/copy");
  EXPECT_EQ(resume(), "11132 old");
  write("out/a/copy", "edited");
  EXPECT_EQ(resume(), "11243 edited");
  write("data.txt", "new");
  EXPECT_EQ(resume(), "22354 new");
  remove_tree(path() / "out/b");
  EXPECT_EQ(resume(), "22115 new");
  EXPECT_THAT(molrun({"logs", "out", "b"}).out, HasSubstr("==> b/whole <==\n7"));
}

TEST_P(Pipeline, AChildIsRedoneForAFileThatReachesItByAnyRoute) {
  write("reader.yaml", R"(format: 1
name: reader
params: {text: {default: ""}, file: {type: file, optional: true}}
steps: [{name: s, run: [sh, -c, 'cat $IN "$@" > read', sh, "{{file}}"]}])");
  write("outside.txt", "old");
  recipe(R"(params: {data: {type: file}, n: {}}
steps:
  - {name: copy, run: [cp, -f, "{{data}}", copied], outputs: [copied]}
  - {name: a, recipe: reader.yaml, env: {IN: "{{run.dir}}/copied"}}
  - {name: b, needs: [], recipe: reader.yaml, env: {IN: "{{data}}"}}
  - {name: c, needs: [], recipe: reader.yaml, with: {file: ")" +
         (path() / "outside.txt").string() + "\"}}");
  ASSERT_TRUE(exits(0, run({"--data", "data.txt", "--sweep", "n=1"})));
  const auto resume = [&] {
    EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
    return join({read("out/points/0/a/read"), read("out/points/0/b/read"), read("out/points/0/c/read")}, " ");
  };
  write("outside.txt", "new");
  EXPECT_THAT(molrun({"reproduce", "out"}).err, HasSubstr("outside.txt has changed"));
  EXPECT_EQ(resume(), "old old new");
  write("data.txt", "new");
  EXPECT_EQ(resume(), "new new new");
}

TEST_P(Pipeline, NoticesThatAChildWasResumedByItself) {
  ASSERT_TRUE(exits(0, run({"--data", "data.txt"})));
  fs::copy(path() / "out", path() / "copy", fs::copy_options::recursive);
  write("out/a/half", "edited");
  ASSERT_TRUE(exits(0, molrun({"resume", "out/a"})));
  fs::remove(path() / "copier.yaml");
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(read("out/end"), "edited");

  ASSERT_TRUE(exits(0, molrun({"resume", "copy/b"})));
  EXPECT_EQ(read("copy/b/copy"), "old");
}

TEST_P(Pipeline, CanBeSwept) {
  write("other.txt", "other");
  ASSERT_TRUE(exits(0, run({"--sweep", "data=data.txt,other.txt"})));
  EXPECT_EQ(read("out/points/0/end") + " " + read("out/points/1/end"), "old other");
}

TEST_P(Pipeline, CanBeCancelledAfterItsFolderIsDeleted) {
  write("sleeper.yaml",
        "format: 1\nname: sleeper\nsteps: [{name: s, run: [sh, -c, 'touch started; sleep 600']}]");
  recipe("steps: [{name: a, recipe: sleeper.yaml}]");
  Process process = start(run_args());
  ASSERT_TRUE(wait_for_file(process, "out/a/started"));
  const std::string mark = RunFolder(path() / "out/a").last_attempt("s").value().start().mark;
  remove_tree(path() / "out");
  const Output cancelled = molrun({"cancel", "last"});
  EXPECT_TRUE(exits(0, cancelled));
  EXPECT_THAT(cancelled.out, HasSubstr("its folder had been deleted"));
  EXPECT_THAT(marked_processes(step_variable, mark), IsEmpty());
  EXPECT_NE(process.wait(), 0);
  EXPECT_TRUE(exits(2, molrun({"cancel", "last"})));
}

// On Slurm, the job's molrun is what is killed.
TEST_P(Pipeline, KilledAtRandomItRedoesOnlyUnfinishedSteps) {
  const bool is_local = GetParam() == "local";
  const Stopwatch watch;
  ASSERT_TRUE(exits(0, run({"--data", "data.txt"})));
  const double seconds = std::min(is_local ? watch.seconds() : status().seconds, 2.0);
  std::mt19937 random(1);
  for (int round = 0; round < (is_local ? 40 : 4); ++round) {
    SCOPED_TRACE(round);
    remove_tree(path() / "out");
    Process process = start(run_args({"--data", "data.txt"}));
    ASSERT_TRUE(wait_for_file(process, is_local ? "out/run.json" : "out/a/state") ||
                status().status == Status::succeeded);
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::uniform_real_distribution(0.0, is_local ? seconds : 0.5)(random)));
    if (is_local) {
      process.signal(SIGKILL);
    } else if (const ProcessId job = status().process; liveness(job) == Liveness::alive) {
      ::kill(job.pid, SIGKILL);
    }
    process.wait();
    std::map<std::string, std::string> finished;
    for (const fs::path name : {"a/half", "a/whole", "b/half", "b/whole", "c"}) {
      const auto attempt = RunFolder(path() / "out" / name.parent_path()).last_attempt(name.filename());
      const std::string count = "out/" + name.string() + "-ran";
      if (attempt && attempt->result().value_or(AttemptResult{}).status == Status::succeeded) {
        finished[count] = read(count);
      }
    }
    ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
    EXPECT_EQ(read("out/end"), "old");
    for (const auto& [file, count] : finished) EXPECT_EQ(read(file), count) << file;
  }
}

class Composition : public SystemTest {
 protected:
  // Each of two runs succeeds only if the other is running too.
  void write_meeting(const std::string& file, const std::string& keys = "") {
    write(
        file,
        "format: 1\nname: meet\nparams: {me: {}}\nsteps:\n  - {name: s, " + keys +
            R"(run: [sh, -c, 'cd "$1"; touch here-$0; for i in $(seq $2); do [ -e here-1 ] && [ -e here-2 ] && exit; sleep 0.1; done; rm here-$0; false', "{{me}}", ")" +
            path().string() + "\", " + (keys.empty() ? "600" : "5") + "]}");
  }
};

TEST_F(Composition, ChildrenAndPointsRunSideBySideUnlessLeasesForbidIt) {
  write_meeting("meet.yaml");
  recipe(
      "steps: [{name: a, recipe: meet.yaml, with: {me: 1}}, {name: b, needs: [], recipe: meet.yaml, with: "
      "{me: 2}}]");
  EXPECT_TRUE(exits(0, run()));
  for (const std::string keys : {"", "cpus: all, "}) {
    for (const char* file : {"here-1", "here-2"}) fs::remove(path() / file);
    write_meeting("meet.yaml", keys);
    EXPECT_TRUE(
        exits(keys.empty() ? 0 : 1, molrun({"run", "meet.yaml", "--runtime", "host", "--sweep", "me=1,2"})));
  }
}

TEST_F(Composition, AnOutputIsAnInputByItsRunAndItsName) {
  write("copier.yaml", copier_recipe);
  write("data.txt", "text");
  const auto copy = [&](const std::string& from, const std::string& out) {
    return molrun({"run", "copier.yaml", from, "--runtime", "host", "--out", out});
  };
  ASSERT_TRUE(exits(0, copy("data.txt", "one")));
  ASSERT_TRUE(exits(0, copy("last:copy", "two")));
  ASSERT_TRUE(exits(0, copy(status("two").id + ":copy", "three")));
  EXPECT_EQ(read("three/copy"), "text");
  write("one:copy", "a file wins");
  ASSERT_TRUE(exits(0, copy("one:copy", "four")));
  EXPECT_EQ(read("four/copy"), "a file wins");

  EXPECT_THAT(copy("two:cpy", "x").err, HasSubstr("did you mean 'copy'"));
  fs::remove(path() / "two/copy");
  EXPECT_THAT(copy("two:copy", "x").err, HasSubstr("is gone"));
  write("fail", "");
  ASSERT_TRUE(exits(1, copy("data.txt", "failed")));
  EXPECT_THAT(copy("failed:copy", "x").err, HasSubstr("is failed, so it has no outputs yet"));
}

TEST_F(Composition, PlanAndRunRefuseTheSameFaultsOfAChild) {
  write("copier.yaml", copier_recipe);
  write("typed.yaml", "format: 1\nname: typed\nparams: {n: {type: int}}\nsteps: [{name: s, run: ['true']}]");
  for (const auto& [step, complaint] : std::map<std::string, std::string>{
           {"recipe: r.yaml", "would run itself"},
           {"recipe: absent.yaml", "absent.yaml"},
           {"recipe: copier.yaml, with: {form: x}", "did you mean 'from'"},
           {"recipe: copier.yaml", "copier needs from"},
           {"recipe: copier.yaml, with: {from: /absent}", "/absent"},
           {"needs: [], recipe: copier.yaml, with: {from: typo.txt}", "typo.txt"},
           {"recipe: copier.yaml, run: ['true']", "has no 'run'"},
           {"recipe: typed.yaml, with: {n: many}", "'many'"},
           {"recipe: typed.yaml, inputs: [a]", "no parameter left"},
           {"run: [cat, '{{steps.first.outputs.x}}']", "unknown placeholder"}}) {
    recipe("steps: [{name: first, run: ['true']}, {name: a, " + step + "}]");
    for (const char* verb : {"plan", "run"}) {
      const Output output = molrun({verb, "r.yaml", "--runtime", "host", "--out", "out"});
      EXPECT_TRUE(exits(2, output)) << step;
      EXPECT_THAT(output.err, HasSubstr(complaint));
    }
    EXPECT_FALSE(is_present(path() / "out"));
  }
}

TEST_F(Composition, AMisspeltWorkloadIsRefusedEvenInAChildThatWaitsForAResult) {
  write("late.yaml", "format: 1\nname: late\nuses: gromacs-mdd\nparams: {n: {}}");
  recipe(R"(steps:
  - {name: first, run: [echo, 7], metrics: {n: '^(\d)'}}
  - {name: a, recipe: late.yaml, with: {n: "{{steps.first.n}}"}})");
  const Output output = molrun({"plan", "r.yaml", "--runtime", "host"});
  EXPECT_TRUE(exits(2, output));
  EXPECT_THAT(output.err, HasSubstr("did you mean 'gromacs-md'"));
}

TEST_F(Composition, FilesBesideTheRecipesTravelWithTheRun) {
  write("parts/inner.yaml", R"(format: 1
name: inner
params: {given: {type: file}, usual: {type: file, default: usual.txt}}
steps: [{name: s, run: [sh, -c, 'cat "$0" "$1" > both', "{{given}}", "{{usual}}"]}]
outputs: {both: both})");
  write("parts/usual.txt", "usual");
  write("given.txt", "given ");
  recipe("steps: [{name: a, recipe: parts/inner.yaml, with: {given: given.txt}}]");
  ASSERT_TRUE(exits(0, run()));
  for (const char* name : {"parts", "given.txt", "r.yaml"}) remove_tree(path() / name);
  ASSERT_TRUE(exits(0, molrun({"reproduce", "out", "--out", "again"})));
  EXPECT_EQ(read("again/a/both"), "given usual");
}

TEST_F(Composition, EachRunLogsItsOwnCommandsAndDecisions) {
  write("inner.yaml", "format: 1\nname: inner\nsteps: [{name: s, run: [echo, inside]}]");
  recipe("steps: [{name: a, recipe: inner.yaml}]");
  EXPECT_THAT(run({"--verbose"}).err, HasSubstr("a: step s, attempt 1: echo inside"));
  EXPECT_THAT(molrun({"resume", "out"}).err, Not(HasSubstr("child run a is process")));
  EXPECT_THAT(read("out/logs/_molrun-details.log"), HasSubstr("child run a is process"));
  EXPECT_THAT(read("out/a/logs/_molrun-details.log"),
              AllOf(HasSubstr("echo inside"), HasSubstr("done before, skipped")));
}

TEST_F(Composition, AnOutputOfAnEarlierSessionIsNotTakenForThisOnes) {
  const auto resume_with = [&](const std::string& step) {
    recipe("params: {never: {type: bool}}\nsteps: [" + step + "]\noutputs: {text: note.txt}");
    return is_present(path() / "out") ? molrun({"resume", "out"}) : run();
  };
  ASSERT_TRUE(exits(0, resume_with("{name: s, run: [sh, -c, 'echo 1 >> note.txt']}")));
  ASSERT_TRUE(exits(0, resume_with("{name: s, run: [sh, -c, 'echo 2 >> note.txt']}")));
  EXPECT_EQ(read("out/note.txt"), "2\n");
  ASSERT_TRUE(exits(0, resume_with("{name: s, when: never, run: ['true']}, {name: t, run: ['true']}")));
  EXPECT_THAT(status().named_outputs, IsEmpty());
  EXPECT_THAT(resume_with("{name: s, run: [touch, other.txt]}").err, HasSubstr("no step wrote note.txt"));
}

TEST_F(Composition, TheOutputOfAChildThatIsLeftOutIsRefused) {
  write("copier.yaml", copier_recipe);
  recipe(R"(params: {copies: {type: bool}}
steps:
  - {name: a, when: copies, recipe: copier.yaml}
  - {name: b, run: [wc, "{{steps.a.outputs.copy}}"]})");
  EXPECT_THAT(run().err, HasSubstr("uses an output of step 'a', which is left out"));
}

TEST_F(Composition, AChildsOwnVariablesWinOverItsParentsButNotOverItsSteps) {
  write("inner.yaml", R"(format: 1
name: inner
env: {B: child, C: child}
steps: [{name: s, run: [sh, -c, 'echo $A $B $C']}])");
  recipe("env: {A: parent, B: parent, C: parent}\nsteps: [{name: a, recipe: inner.yaml, env: {C: step}}]");
  ASSERT_TRUE(exits(0, run()));
  EXPECT_EQ(read("out/a/logs/s.log"), "parent child step\n");
}

TEST_F(Composition, ALostFileDoesNotRestartTheCheckpointedStepOfAnotherRun) {
  write("copier.yaml", copier_recipe);
  write("data.txt", "text");
  write("md.yaml",
        "format: 1\nname: md\nsteps: [{name: s, run: [sh, -c, 'echo >> cpt; false'], checkpoint: cpt}]");
  recipe(R"(steps:
  - {name: a, recipe: copier.yaml, with: {from: data.txt}}
  - {name: b, run: [touch, tpr], outputs: [tpr]}
  - {name: md, recipe: md.yaml})");
  ASSERT_TRUE(exits(1, run()));
  for (const char* file : {"out/tpr", "out/a/half"}) {
    fs::rename(path() / file, path() / "aside");
    EXPECT_THAT(molrun({"resume", "out"}).err, HasSubstr("would start step 'md' afresh")) << file;
    fs::rename(path() / "aside", path() / file);
  }
  ASSERT_TRUE(exits(1, molrun({"resume", "out"})));
  EXPECT_EQ(read("out/md/cpt"), "\n\n");
}

TEST_F(Composition, AnOutputThatNoStepWroteFailsTheRun) {
  recipe("steps: [{name: s, run: ['true']}]\noutputs: {text: note.txt}");
  EXPECT_THAT(run().err, HasSubstr("no step wrote note.txt"));
  EXPECT_EQ(status().status, Status::failed);
}

TEST_F(OnCluster, AChildRunIsSplitIntoJobsByWhatItsStepsNeed) {
  write("mixed.yaml", R"(format: 1
name: mixed
gpus: 1
steps:
  - {name: search, gpus: 0, run: [sh, -c, 'echo $SLURM_JOB_ID >> ../jobs']}
  - {name: predict, run: [sh, -c, 'echo $SLURM_JOB_ID >> ../jobs']}
  - {name: score, gpus: 0, run: [sh, -c, 'echo $SLURM_JOB_ID >> ../jobs']})");
  recipe("steps: [{name: a, recipe: mixed.yaml}, {name: b, run: [sh, -c, 'echo $SLURM_JOB_ID >> jobs']}]");
  ASSERT_TRUE(exits(0, run()));
  const std::vector<Job> jobs = status().jobs;
  ASSERT_EQ(jobs.size(), 3U);
  EXPECT_EQ(std::tie(jobs[0].gpus, jobs[1].gpus, jobs[2].gpus), std::tuple(0, 1, 0));
  EXPECT_THAT(words(read("out/jobs")), ElementsAre(jobs[0].id, jobs[1].id, jobs[2].id, jobs[2].id));
}

}  // namespace
}  // namespace molrun
