// molrun reproduce
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Reproduce : public InPodman {
 protected:
  void SetUp() override {
    InPodman::SetUp();
    write("words.txt", "one two three");
    write("data/table", "four five");
    recipe(R"(params: {text: {type: file}, data: {type: directory, optional: true}, more: {default: ""}}
steps: [{name: a, run: [sh, -c, '{ cat "$0"; echo " $1 $EXTRA"; } | wc -w', "{{text}}", "{{more}}"], metrics: {count: {pattern: '(\d+)'}}}])");
  }
};

TEST_F(Reproduce, AFolderThatWasCopiedElsewhereNeedsNothingElse) {
  ASSERT_TRUE(exits(0, run({"--text", "words.txt", "--more", "four", "--env", "EXTRA=five"})));
  Sandbox elsewhere;
  fs::copy(path() / "out", elsewhere / "copy", fs::copy_options::recursive);
  for (const char* name : {"out", "words.txt", "r.yaml"}) remove_tree(path() / name);
  const Output output = elsewhere.molrun({"reproduce", "copy", "--out", "again"});
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.out, AllOf(HasSubstr("The results are equal"), Not(HasSubstr("What differs"))));
  const Record record = decode_file<Record>(elsewhere / "again/run.json").value();
  EXPECT_EQ(record.agrees, true);
  EXPECT_EQ(number_in(record.metrics, "count"), 5);

  EXPECT_THAT(
      elsewhere.molrun({"reproduce", "again", "--runtime", "host", "--set", "more=", "--out", "other"}).out,
      AllOf(HasSubstr("no spread was measured"), testing::ContainsRegex("runtime +podman +host"),
            HasSubstr("parameter more")));
  EXPECT_THAT(elsewhere.molrun({"report", "copy", "other"}).out,
              AllOf(HasSubstr("-20.0%"), HasSubstr("What differs")));
}

TEST_F(Reproduce, AChangedInputIsRefusedUnlessThatIsAllowed) {
  ASSERT_TRUE(exits(0, run({"--text", "words.txt", "--data", "data"})));
  write("words.txt", "the run has its own copy");
  EXPECT_TRUE(exits(0, molrun({"reproduce", "out"})));
  for (const std::string file : {"data/table", "out/inputs/text/words.txt"}) {
    write(file, "changed");
    const Output refusal = molrun({"reproduce", "out", "--out", "again"});
    EXPECT_TRUE(exits(2, refusal));
    EXPECT_THAT(refusal.err,
                AllOf(HasSubstr(fs::path(file).parent_path().string()), HasSubstr("changed since run")));
    EXPECT_FALSE(is_present(path() / "again"));
  }
  EXPECT_THAT(molrun({"reproduce", "out", "--allow-changed-inputs"}).out, HasSubstr("input text"));
}

TEST_F(Reproduce, ASweepGoesToAnotherSite) {
  ASSERT_TRUE(exits(0, run({"--text", "words.txt", "--sweep", "more=a,b c"})));
  use_cluster();
  if (cannot_go_on()) return;
  const Output output =
      molrun({"reproduce", "out", "--site", "slurm", "--runtime", "podman", "--out", "again"});
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.out,
              AllOf(HasSubstr("The results are equal"), testing::ContainsRegex("scheduler +local +slurm")));
}

}  // namespace
}  // namespace molrun
