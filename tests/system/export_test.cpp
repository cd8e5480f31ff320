// molrun export: what a colleague gets, and can do with it.
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Exported : public SystemTest {
 protected:
  void SetUp() override {
    NEED(is_installed("unzip"), "unzip");
    write("mine/wörds.txt", "one two three\n");
    write("mine/count.sh",
          "wc -w < \"$1\"; head -c 21000000 /dev/zero > large; ln -s /etc/hostname outside; ln -s run.json "
          "inside\n");
    recipe(R"(params: {text: {type: file}, script: {type: file, with_folder: true}}
steps: [{name: a, run: [sh, "{{script}}", "{{text}}"], metrics: {words: {pattern: '^(\d+)'}}}])");
    env["MY_TOKEN"] = "hunter2hunter2";
    ASSERT_TRUE(
        exits(0, run({"--text", "mine/wörds.txt", "--script", "mine/count.sh", "--env", "MY_TOKEN"})));
  }

  Output shell(const std::string& script) { return capture(command({"sh", "-ec", script})); }
};

TEST_F(Exported, ARunIsReproducedFromItsZipFileAloneAsItsReadmeSays) {
  EXPECT_THAT(molrun({"export", "out"}).out,
              AllOf(HasSubstr("out.zip"), testing::ContainsRegex("run/large +21 MB; --all"),
                    testing::ContainsRegex("run/outside +a link")));
  for (const char* name : {"out", "mine", "r.yaml", "home/runs"}) remove_tree(path() / name);
  env["PATH"] = build_folder().string() + ":/usr/bin:/bin";
  env["LC_ALL"] = "C.UTF-8";
  const Output output = shell(
      "unzip -q out.zip -d there; cd there/out; sha256sum --check --quiet SHA256SUMS; ! grep -r hunter2 .;"
      "eval \"$(grep 'molrun reproduce' README.txt)\" --runtime host --json");
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.out, HasSubstr("\"agrees\": true"));
  EXPECT_THAT(read("there/out/methods.txt"), HasSubstr("with its recipe r, without a container"));
  EXPECT_EQ(read("there/out/run/inside"), read("there/out/run/run.json"));
}

TEST_F(Exported, LargeFilesGoInOnRequestAndNothingIsOverwritten) {
  ASSERT_TRUE(exits(0, molrun({"export", "--all", "--out", "out/all.zip"})));
  EXPECT_THAT(shell("unzip -l out/all.zip").out,
              AllOf(HasSubstr("all/run/large"), Not(HasSubstr("run/all.zip"))));
  EXPECT_THAT(molrun({"export", "--out", "out/all.zip"}).err, HasSubstr("already exists"));
  EXPECT_THAT(molrun({"export", "--out", "all.tar.gz"}).err, HasSubstr("ends in .zip"));
}

}  // namespace
}  // namespace molrun
