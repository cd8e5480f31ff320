// The command line's contract: refusals, help, JSON keys, and the commands that only read.
#include "support/json.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Commands : public SystemTest {
 protected:
  Json json(Strings args) {
    args.insert(args.begin() + 1, "--json");
    return Json::parse(molrun(args).out);
  }
};

TEST_F(Commands, BadInputIsRefusedBeforeAnythingStarts) {
  write("protein.tpr", "ATOM      1  N   LYS A   1\n");
  write("full/thesis.tex", "precious");
  recipe("params: {file: {type: file, positional: true}}\nsteps: [{name: a, run: [ls]}]");
  const std::vector<std::pair<Strings, std::string>> cases{
      {{"rnu"}, "did you mean 'run'?"},
      {{"run"}, "no recipe given"},
      {{"run", "gromacs-bnech"}, "did you mean 'gromacs-bench'?"},
      {{"run", "absent.yaml"}, "absent.yaml: no such file"},
      {{"run", "r.yaml"}, "r needs file"},
      {{"run", "r.yaml", "full"}, "is a folder"},
      {{"run", "r.yaml", "r.yaml", "more"}, "unexpected argument 'more'"},
      {{"run", "r.yaml", "caf\xe9"}, "is not UTF-8"},
      {{"run", "gromacs-bench", "--step", "5"}, "did you mean '--steps'?"},
      {{"run", "gromacs-bench", "--set", "step=5"}, "did you mean 'steps'?"},
      {{"run", "gromacs-bench", "--steps", "many"}, "--steps: 'many' is not a whole number"},
      {{"run", "gromacs-bench", "--repeats", "0"}, "give at least 1"},
      {{"run", "gromacs-bench", "absent.tpr"}, "absent.tpr: no such file"},
      {{"run", "gromacs-bench", "protein.tpr"}, "protein.tpr: not a GROMACS .tpr file"},
      {{"plan", "gromacs-bench", "protein.tpr"}, "protein.tpr: not a GROMACS .tpr file"},
      {{"run", "gromacs-bench", "--out", "full"}, "holds other files"},
      {{"run", "gromacs-bench", "--out", "full/thesis.tex/x"}, "thesis.tex: is not a folder"},
      {{"run", "gromacs-bench", "--runtime", "podmna"}, "did you mean 'podman'?"},
      {{"run", "gromacs-bench", "--image", "gromax"}, "did you mean 'gromacs'?"},
      {{"run", "gromacs-bench", "--site", "moon"}, "unknown site 'moon'"},
      {{"run", "gromacs-bench", "--env", "A"}, "--env A=VALUE"},
      {{"run", "gromacs-bench", "--bind", "absent"}, "absent does not exist"},
      {{"run", "gromacs-bench", "--bind", "full:/x", "--runtime", "host"}, "cannot appear as /x"},
      {{"run", "gromacs-bench", "--gmx", "bin/gmx"}, "its absolute path"},
      {{"run", "gromacs-bench", "--time", "soon"}, "is not a time limit"},
      {{"run", "gromacs-bench", "--time", "1h"}, "--time is for Slurm"},
      {{"run", "gromacs-bench", "--nodes", "2"}, "need Slurm"},
      {{"run", "gromacs-bench", "--sweep", "steps=5,many"}, "'many' is not a whole number"},
      {{"run", "gromacs-bench", "--image", "a.sif"}, "add --runtime apptainer"},
      {{"run", "gromacs-bench", "--image", "./full"}, "is not an image"},
      {{"remove", "dataset", "benchMEM"}, "no dataset 'benchMEM' is stored here"},
      {{"exec", "debian", "ls", "-l"}, "put -- before the command"},
      {{"exec", "ls", "--runtime", "host"}, "unknown image 'ls'"},
      {{"status"}, "there is no run yet"},
      {{"resume", "full"}, "full: holds no run"},
      {{"analyze", "mdlog", "protein.tpr"}, "not a log of gmx mdrun"},
      {{"report", "--out", "full/thesis.tex"}, "already exists"}};
  for (const auto& [args, cause] : cases) {
    const Output output = molrun(args);
    EXPECT_TRUE(exits(2, output)) << join(args, " ");
    EXPECT_THAT(output.err, AllOf(testing::StartsWith("error: "), HasSubstr(cause), HasSubstr("\n  hint: ")));
    EXPECT_EQ(output.out, "");
  }
  EXPECT_EQ(read("full/thesis.tex"), "precious");
  EXPECT_FALSE(is_present(path() / "home/runs"));
}

TEST_F(Commands, WhatTheMachineLacksIsAProblemForPlanAndAnErrorForRun) {
  env["PATH"] = path();
  const auto without_path = [&](const Strings& args) {
    Strings argv = launcher;
    append(argv, args);
    return capture({argv, env});
  };
  const Output plan = without_path({"plan", "gromacs-bench", "--json"});
  EXPECT_TRUE(exits(0, plan));
  EXPECT_EQ(Json::parse(plan.out)["problems"][0]["message"], "Podman is not installed");
  EXPECT_TRUE(exits(3, without_path({"run", "gromacs-bench"})));
  EXPECT_FALSE(is_present(path() / "home/runs"));
}

TEST_F(Commands, EveryHelpHasExamples) {
  for (const char* name : {"run", "plan", "status", "logs", "cancel", "resume", "report", "list", "show",
                           "exec", "gpus", "doctor", "prepare", "remove", "analyze"}) {
    EXPECT_THAT(molrun({"--help"}).out, HasSubstr(std::string("\n  ") + name));
    EXPECT_THAT(molrun({name, "--help"}).out, HasSubstr(std::string("Examples:\n  molrun ") + name));
  }
  EXPECT_THAT(molrun({"run", "gromacs-bench", "--help"}).out, HasSubstr("--repeats <int>"));
}

TEST_F(Commands, AParameterWinsOverAnOptionOfTheSameName) {
  recipe(
      "params: {image: {}, max_size: {type: int}, fast: {type: bool, default: true}}\n"
      "steps: [{name: a, run: [echo, '{{image}}', '{{max_size}}', '{{fast}}']}]");
  ASSERT_TRUE(exits(0, run({"--image", "cat.png", "--max-size", "007", "--no-fast"})));
  EXPECT_EQ(read("out/logs/a.log"), "cat.png 007 false\n");
}

// Outside scripts rely on these.
TEST_F(Commands, JsonHasItsPromisedKeys) {
  recipe(R"(steps:
  - {name: a, run: [echo, n=2], metrics: {n: 'n=(.*)'}}
  - {name: b, run: [echo, "{{steps.a.n}}"]})");
  const Json plan = json({"plan", "r.yaml", "--runtime", "host"});
  EXPECT_EQ(plan["steps"][0]["argv"], Json({"echo", "n=2"}));
  EXPECT_EQ(plan["steps"][0]["deferred"], false);
  EXPECT_EQ(plan["steps"][1]["deferred"], true);
  EXPECT_EQ(plan["problems"], Json::array());
  EXPECT_THAT(plan["jobs"][0]["script"].get<std::string>(), HasSubstr("echo n=2"));

  const Json record = json(run_args());
  const auto expected =
      Json::parse(R"({"/format": 1, "/status": "succeeded", "/reason": null, "/runtime": "host",
      "/scheduler": "local", "/image/id": null, "/metrics/n": 2, "/steps/1/name": "b", "/steps/1/status": "succeeded",
      "/steps/1/argv/1": "2", "/steps/1/exit_code": 0})");
  for (const auto& entry : expected.items()) {
    EXPECT_EQ(record.at(Json::json_pointer(entry.key())), entry.value()) << entry.key();
  }
  EXPECT_EQ(record, Json::parse(read("out/run.json")));
  for (const char* name : {"status", "cancel"}) EXPECT_EQ(json({name, record["id"]}), record);
  EXPECT_EQ(json({"report", "out"})["runs"][0], record);
  EXPECT_EQ(json({"resume", "out"})["status"], "succeeded");
  EXPECT_EQ(json({"list", "runs"})["runs"][0]["id"], record["id"]);
  EXPECT_EQ(json({"logs", "out", "b"})["logs"][0]["tail"], "2\n");
  EXPECT_EQ(json({"show", "gromacs-bench"})["kind"], "recipe");
  EXPECT_EQ(json({"show", "gromacs"})["variants"][0]["base"], "debian");
  EXPECT_EQ(json({"show", "local"})["runtime"], "podman");
  EXPECT_EQ(json({"exec", "debian", "--runtime", "host", "--", "echo", "noise"})["exit_code"], 0);
  EXPECT_EQ(json({"run", "nothing"})["error"]["message"], "unknown recipe 'nothing'");

  write("md.log", "Started mdrun on rank 0\n");
  const Json log = json({"analyze", "mdlog", "md.log"})["logs"][0];
  EXPECT_EQ(log.at("status"), "incomplete");
  EXPECT_EQ(log.at("ns_per_day"), nullptr);
}

TEST_F(Commands, GpusReadsAnotherMachinesRoot) {
  env["MOLRUN_SYSROOT"] = "root";
  EXPECT_THAT(molrun({"gpus"}).err, HasSubstr("MOLRUN_SYSROOT: root: no such file"));
  write("root/sys/class/kfd/kfd/topology/nodes/0/properties", "simd_count 0\n");
  EXPECT_EQ(json({"gpus"})["gpus"], Json::array());
  write("root/sys/class/kfd/kfd/topology/nodes/1/properties",
        "simd_count 480\ngfx_target_version 90008\ndrm_render_minor 129\nunique_id 7\n");
  const Json gpu = json({"gpus"})["gpus"][0];
  EXPECT_EQ(Json::array({gpu.at("index"), gpu.at("gfx"), gpu.at("render_minor"), gpu.at("vram_bytes"),
                         gpu.at("physical_id")})
                .dump(),
            R"([0,"gfx908",129,null,"7"])");

  Process watching = start({"gpus", "--watch"});
  EXPECT_TRUE(eventually([&] { return contains(read("background.log"), "gfx908") || watching.poll(); }));
  write("root/sys/class/kfd/kfd/topology/nodes/2/properties",
        "simd_count 4\ngfx_target_version 90006\ndrm_render_minor 130\n");
  EXPECT_TRUE(eventually([&] { return contains(read("background.log"), "gfx906") || watching.poll(); }));
  watching.signal(SIGINT);
  EXPECT_EQ(watching.wait(), 130);
  EXPECT_THAT(read("background.log"),
              testing::ContainsRegex("CPU load [0-9.]+ of [0-9]+; [0-9.]+ GiB of memory free"));
}

TEST_F(Commands, LogsFollowsARunToItsEnd) {
  recipe(R"(steps:
  - {name: a, run: [sh, -c, 'echo early; touch started; until [ -e go ]; do sleep 0.02; done; echo late']}
  - {name: b, run: [echo, last]})");
  Process running = start(run_args());
  ASSERT_TRUE(wait_for_file(running, "out/started"));
  Sandbox viewer;
  Process following = viewer.start({"logs", path() / "out", "--follow"});
  EXPECT_TRUE(eventually([&] { return contains(viewer.read("background.log"), "early"); }));
  write("out/go", "");
  EXPECT_EQ(following.wait(), 0);
  EXPECT_EQ(running.wait(), 0);
  EXPECT_EQ(viewer.read("background.log"), "==> a <==\nearly\nlate\n\n==> b <==\nlast\n");
  EXPECT_THAT(read("background.log"), Not(testing::ContainsRegex("[\r\x1b]")));
}

TEST_F(Commands, ATerminalShowsProgressAndTimeLeft) {
  NEED(is_installed("script"), "script");
  recipe(R"(steps:
  - name: count
    run: [sh, -c, 'for i in 1 2 3 4; do echo "frame $i"; sleep 0.6; done']
    progress: {pattern: 'frame (\d+)', total: 100})");
  env["TERM"] = "xterm";
  const std::string line = shell_line({launcher}) + " " + shell_line({run_args()});
  EXPECT_THAT(capture(command({"script", "--quiet", "--command", line, "/dev/null"})).out,
              testing::ContainsRegex("\r\x1b[[]K  count: [0-9.]+ s, [234]% done, [0-9. min]+ s left"));
}

TEST_F(Commands, ReportsStandAloneAndSideBySide) {
  recipe("params: {n: {}}\nsteps: [{name: a, run: [echo, '{{n}}'], metrics: {speed: '(.*)'}}]");
  for (const char* n : {"11", "22"}) {
    ASSERT_TRUE(exits(0, molrun({"run", "r.yaml", "--runtime=host", "--n", n, "--out", n})));
  }
  EXPECT_THAT(read("11/report.html"),
              AllOf(HasSubstr("<td>speed</td><td>11</td>"),
                    Not(testing::ContainsRegex(R"(src="|href=\"[^.]|url[(]|@import)"))));
  EXPECT_THAT(molrun({"report", "11", "22", "--out", "both.html"}).out,
              testing::ContainsRegex("speed +11 +22"));
  EXPECT_THAT(read("both.html"), HasSubstr("<td>speed</td><td>11</td><td>22</td>"));
}

TEST_F(Commands, ADamagedRunIsNamedAndHidesNoOther) {
  recipe("steps: [{name: a, run: ['true']}]");
  ASSERT_TRUE(exits(0, run()));
  ASSERT_TRUE(exits(0, molrun({"run", "r.yaml", "--runtime", "host"})));
  write("out/state/sessions/1/session.json", R"({"format": 1, "id": )");
  EXPECT_THAT(molrun({"status", "out"}).err, HasSubstr("session.json is damaged"));
  write("out/run.json", "{");
  EXPECT_EQ(json({"list", "runs"})["runs"].size(), 1);
  write("out/state/sessions/1/session.json", "{\"format\": 2}");
  EXPECT_THAT(molrun({"status", "out"}).err, HasSubstr("a newer molrun"));
}

}  // namespace
}  // namespace molrun
