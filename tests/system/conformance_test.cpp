// What an image can do to a step, which no runtime may let it. With the suites Running, Stopping and
// GpuAccess, this makes a recipe behave the same in each.
#include "system/fixture.hpp"

namespace molrun {
namespace {

using Containers = InEachRuntime;
IN_RUNTIMES(Containers, "podman", "apptainer", "enroot", "pyxis");

TEST_P(Containers, TheImageGivesItsVariablesAndNothingElse) {
  write(
      "wilful/Containerfile", "FROM " + [&] {
        const Output base = molrun(
            {"run",
             write("base.yaml", "format: 1\nname: b\nimage: debian\nsteps: [{name: a, run: ['true']}]"),
             "--out", "base", "--runtime", "podman"});
        EXPECT_TRUE(exits(0, base));
        return status("base").image.reference;
      }() + R"(
ENV FROM_IMAGE=yes MINE=image OMP_NUM_THREADS=77 ROCR_VISIBLE_DEVICES=0 NVIDIA_VISIBLE_DEVICES=all PATH=/tools:/usr/bin:/bin
WORKDIR /etc
USER 1234
ENTRYPOINT ["false"])");
  write("home/containers/wilful.yaml",
        "format: 1\nname: wilful\ncontainerfile: " + (path() / "wilful/Containerfile").string());
  env["FROM_HOST"] = "leaked";
  const std::string awkward = "'a' \"$HOME\",b\n`c` \\ #d";
  recipe(
      R"(steps: [{name: a, run: [sh, -c, 'pwd; echo $FROM_IMAGE ${FROM_HOST-none} $OMP_NUM_THREADS ${PATH%%:*}; printenv MINE; touch /tmp/x$$ && rm /tmp/x$$']}])");
  ASSERT_TRUE(exits(0, run({"--image", "wilful", "--cpus", "1", "--env", "MINE=" + awkward})));
  EXPECT_EQ(read("out/logs/a.log"), (path() / "out").string() + "\nyes none 1 /tools\n" + awkward + "\n");
}

TEST_P(Containers, ABindIsWhereItIsToldAndAsWritableAsItIsTold) {
  for (const char* folder : {"kept", "open"}) write(fs::path(folder) / "file", folder);
  recipe(
      R"(steps: [{name: a, run: [sh, -c, 'cat /in/file /in-out/file; touch /in/new 2>/dev/null || echo " refused"; touch /in-out/new']}])");
  ASSERT_TRUE(exits(0, run({"--bind", "kept:/in:ro", "--bind", "open:/in-out"})));
  EXPECT_EQ(read("out/logs/a.log"), "keptopen refused\n");
  EXPECT_TRUE(is_present(path() / "open/new"));
}

TEST_P(Containers, AnAwkwardPathIsBoundOrRefusedAndNeverMistaken) {
  recipe(R"(params: {data: {type: directory}}
steps: [{name: a, run: [cat, "{{data}}/file"]}])");
  write("a/file", "the wrong one");
  for (const std::string name : {"a b", "a,b", "a:b", "a$b", "a\"b", "a'b", "a\\040b", "a#b", "a`b`", "aé"}) {
    write(name + "/file", name);
    fs::remove_all(path() / "out");
    const Output output = run({"--data", name});
    if (runtime == "pyxis" && name.find_first_of(",:$\"\\`") != std::string::npos) {
      EXPECT_TRUE(exits(2, output));
      EXPECT_THAT(output.err, HasSubstr("Pyxis cannot bind"));
    } else {
      EXPECT_TRUE(exits(0, output));
      EXPECT_EQ(read("out/logs/a.log"), name);
    }
  }
  EXPECT_TRUE(!is_present(path() / "enroot") || fs::is_empty(path() / "enroot"))
      << "an unpacked image is left";
}

TEST_P(Containers, AnIllegalInstructionIsDiagnosed) {
  recipe("steps: [{name: a, run: [sh, -c, 'ulimit -c 0; kill -ILL $$']}]");
  const Output output = run();
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err, HasSubstr("built for a newer processor"));
}

}  // namespace
}  // namespace molrun
