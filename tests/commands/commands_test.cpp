// The commands, called with typed options and without a command line.
#include "commands/list.hpp"
#include "commands/plan.hpp"
#include "commands/remove.hpp"
#include "commands/show.hpp"
#include "helpers/testing.hpp"

namespace molrun {
namespace {

class CommandCalls : public testing::Test {
 protected:
  void SetUp() override {
    scratch.write("recipes/greet.yaml", R"(format: 1
name: greet
params: {who: {default: world}}
steps: [{name: say, run: [echo, "{{who}}"]}])");
    scratch.write("recipes/other.yaml", "format: 1\nname: other\nsteps: [{name: a, run: ['true']}]");
    scratch.write("sites/local.yaml",
                  "format: 1\nname: local\nruntime: host\nenv: {A: site, B: site, C: site, D: site}");
  }

  void join_class(const std::string& lines) {
    world.environment["MOLRUN_CLASS"] = scratch.write("class.yaml", "format: 1\nname: bio301\n" + lines);
  }

  [[nodiscard]] RunPreview plan_greet(const RunOptions& options) const {
    return plan_recipe(choose_recipe("greet", world), options, world);
  }

  Scratch scratch;
  World world{{{"MOLRUN_HOME", scratch.path()}, {"PATH", "/usr/bin:/bin"}}, Catalog({scratch.path()}), {}};
};

TEST_F(CommandCalls, AnOptionBeatsTheClassWhichBeatsTheConfigurationWhichBeatsTheSite) {
  scratch.write("config.yaml", "format: 1\nenv: {A: user, B: user, C: user}");
  join_class("env: {A: class, B: class}");
  EXPECT_EQ(resolve_settings({.variables = {"A=option"}}, world).env,
            (Environment{{"A", "option"}, {"B", "class"}, {"C", "user"}, {"D", "site"}}));
}

TEST_F(CommandCalls, AnOptionForSlurmIsRefusedInALocalRun) {
  EXPECT_THAT(complaint_of([&] { resolve_settings({.slurm = {.exclusive = true}}, world); }),
              HasSubstr("--exclusive is for Slurm"));
}

TEST_F(CommandCalls, AParameterComesFromTheOptionOrTheClassOrTheRecipe) {
  EXPECT_THAT(plan_greet({}).plan.steps.at(0).command.argv, ElementsAre("echo", "world"));
  join_class("defaults: {greet: {who: class}}");
  EXPECT_THAT(plan_greet({}).plan.steps.at(0).command.argv, ElementsAre("echo", "class"));
  EXPECT_THAT(plan_greet({.params = {{"who", "me"}}}).plan.steps.at(0).command.argv,
              ElementsAre("echo", "me"));
}

TEST_F(CommandCalls, TheClassFileIsReadOnlyWhenTheRecipeIsChosen) {
  join_class("defaults: {greet: {who: class}}");
  const ChosenRecipe chosen = choose_recipe("greet", world);
  fs::remove(scratch / "class.yaml");
  EXPECT_THAT(plan_recipe(chosen, {}, world).plan.steps.at(0).command.argv, ElementsAre("echo", "class"));
}

TEST_F(CommandCalls, APlanWritesNothingAndReportsAFolderThatIsInUse) {
  EXPECT_THAT(plan_greet({.folder = scratch / "new"}).explanation.problems, IsEmpty());
  EXPECT_FALSE(is_present(scratch / "new"));
  EXPECT_THAT(plan_greet({.folder = scratch / "recipes"}).explanation.problems.at(0).message,
              HasSubstr("recipes"));
}

TEST_F(CommandCalls, ALocalSweepHasNoScript) {
  const RunPreview preview = plan_greet({.sweep = {{.name = "who", .values = {"a", "b"}}}});
  EXPECT_THAT(complaint_of([&] { preview_script(preview); }), HasSubstr("a script only for Slurm"));
}

TEST_F(CommandCalls, TheListOfRecipesKeepsToThoseOfTheClass) {
  EXPECT_EQ(list_catalog(Kind::recipe, {}, world).rows.size(), 2U);
  join_class("recipes: [other]");
  EXPECT_THAT(list_catalog(Kind::recipe, {}, world).rows, ElementsAre(ElementsAre("other", "")));
}

TEST_F(CommandCalls, ShowAndRemoveExplainAnUnknownName) {
  EXPECT_EQ(kind_of_entry("local", world.catalog), Kind::site);
  EXPECT_EQ(kind_of_entry("gromacs@cpu", world.catalog), Kind::image);
  EXPECT_THAT(complaint_of([&] { kind_of_entry("gret", world.catalog); }),
              HasSubstr("did you mean 'greet'?"));
  EXPECT_THAT(complaint_of([&] { remove_stored(Kind::dataset, "absent", {}, world); }),
              HasSubstr("no dataset 'absent' is stored here"));
}

}  // namespace
}  // namespace molrun
