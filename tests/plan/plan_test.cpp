#include "plan/plan.hpp"

#include "helpers/testing.hpp"

namespace molrun {
namespace {

class Planning : public testing::Test {
 protected:
  // On a made-up machine of eight CPUs.
  Task task_for(const std::string& body, const std::map<std::string, std::string>& params = {}) {
    const fs::path file = scratch.write("r.yaml", "format: 1\nname: r\nimage: example:1\n" + body);
    const World world{{{"MOLRUN_HOME", scratch / "home"}}, Catalog({}), workloads};
    Task task =
        survey({.recipe = file, .params = params, .runtime = "podman"}, load_recipe(file), "/runs/r", world);
    task.facts.machine = {.cpus = 8, .usable_cpus = 8};
    return task;
  }

  Scratch scratch;
  Workloads workloads;
};

TEST_F(Planning, AStepIsDeferredUntilItsFactIsKnown) {
  Task task = task_for(R"(steps:
  - {name: count, run: [x], metrics: {n: '(\d+)'}}
  - {name: use, run: [y, "-n={{steps.count.n}}"]})");
  EXPECT_TRUE(is_deferred(make_plan(task).steps[1]));

  task.facts.results["count"] = {{"n", std::int64_t{7}}};
  const Plan plan = make_plan(task);
  EXPECT_FALSE(is_deferred(plan.steps[1]));
  EXPECT_THAT(plan.steps[1].command.argv, ElementsAre("y", "-n=7"));
  EXPECT_EQ(to_text(plan.metrics.at("n")), "7");
}

TEST_F(Planning, AWorkloadAddsStepsAsItLearns) {
  const Workload fan_out = [](const WorkContext& context, Work& work) {
    if (!context.facts.results.contains("count")) return;
    for (int i = 0; i < to_number(context.facts.results.at("count").at("n")); ++i) {
      work.steps.push_back({.name = std::to_string(i)});
    }
  };
  workloads["fan-out"].inspect = [&](const Task&, const World&) { return InspectedWorkload{fan_out}; };
  Task task = task_for("uses: fan-out\nsteps: [{name: count, run: [x], metrics: {n: '(.*)'}}]");
  EXPECT_THAT(names_of(make_plan(task).steps), ElementsAre("count"));
  task.facts.results["count"] = {{"n", std::int64_t{2}}};
  EXPECT_THAT(names_of(make_plan(task).steps), ElementsAre("count", "0", "1"));
}

TEST_F(Planning, AStepThatIsLeftOutPassesOnItsNeeds) {
  const std::string body = R"(params: {fast: {type: bool}}
steps:
  - {name: a, run: [x]}
  - {name: b, run: [x], unless: fast}
  - {name: c, run: [x]})";
  EXPECT_THAT(make_plan(task_for(body)).steps.back().needs, ElementsAre("b"));
  EXPECT_THAT(make_plan(task_for(body, {{"fast", "yes"}})).steps.back().needs, ElementsAre("a"));
}

TEST_F(Planning, AnUnsetParameterDropsItsArgumentAndAnEmptyOneDoesNot) {
  const std::string body = "params: {p: {optional: true}}\nsteps: [{name: a, run: [x, '{{p}}', '-{{p}}']}]";
  EXPECT_THAT(make_plan(task_for(body)).steps[0].command.argv, ElementsAre("x", "-"));
  EXPECT_THAT(make_plan(task_for(body, {{"p", ""}})).steps[0].command.argv, ElementsAre("x", "", "-"));
}

TEST_F(Planning, EachFileHasOneWriter) {
  const auto complaint = [&](const std::string& first, const std::string& second) {
    return complaint_of([&] {
      make_plan(task_for("steps:\n- {name: a, run: [x], outputs: [" + first +
                         "]}\n- {name: b, run: [x], outputs: [" + second + "]}"));
    });
  };
  EXPECT_THAT(complaint("out", "./out"), HasSubstr(":6: step 'b' would write out, but step 'a' writes out"));
  EXPECT_THAT(complaint("out/", "out/file"), HasSubstr("but step 'a' writes out"));
  EXPECT_THAT(complaint("out", "run.json"), HasSubstr("but molrun writes"));
  EXPECT_THAT(complaint("out", "../out"), HasSubstr("is not inside the run folder"));
}

TEST_F(Planning, TheUsersVariablesWinOverTheStepsAndThoseOverMolruns) {
  Task task = task_for(
      "env: {A: recipe, B: recipe, C: recipe}\nsteps: [{name: a, run: [x], cpus: 99, env: {B: step, C: "
      "step}}]");
  task.request.env = {{"C", "user"}};
  EXPECT_THAT(launch_of(task, make_plan(task).steps[0]).command.env,
              testing::IsSupersetOf(
                  Environment{{"A", "recipe"}, {"B", "step"}, {"C", "user"}, {"OMP_NUM_THREADS", "8"}}));
}

TEST_F(Planning, ALargeInputIsReadWhereItIs) {
  const fs::path large = scratch.write("large.xtc", "");
  fs::resize_file(large, std::uintmax_t{1} << 30U);
  const Task task =
      task_for("params: {f: {type: file}}\nsteps: [{name: a, run: [x, '{{f}}']}]", {{"f", large}});
  const Launch launch = launch_of(task, make_plan(task).steps[0]);
  EXPECT_THAT(launch.command.argv, ElementsAre("x", large));
  EXPECT_THAT(launch.mounts, Contains(Mount{large, large, true}));
}

}  // namespace
}  // namespace molrun
