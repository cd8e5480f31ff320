// What an installation holds, and the packages that `./dev package` has left.
#include "analysis/kernels/gpu/module.hpp"
#include "helpers/server.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Installation : public SystemTest {
 protected:
  void SetUp() override {
    ASSERT_TRUE(exits(0, capture({{"cmake", "--install", build_folder(), "--prefix", path() / "usr"}})));
    env["PATH"] = (path() / "usr/bin:").string() + variable(own_environment(), "PATH");
  }

  // What the tab key offers at the end of this line.
  Strings completions(const std::string& line) {
    Strings argv{"bash", "-c",
                 R"(. usr/share/bash-completion/completions/molrun; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                    _molrun; echo "${COMPREPLY[@]}")",
                 "bash"};
    append(argv, split(line, ' '));
    return words(capture(command(argv)).out);
  }
};

TEST_F(Installation, CompletesCommandsNamesAndTheOptionsOfARecipe) {
  EXPECT_THAT(completions("molrun re"), ElementsAre("resume", "reproduce", "report", "remove", "rehearse"));
  EXPECT_THAT(completions("molrun run gro"), ElementsAre("gromacs-bench", "gromacs-md", "gromacs-prepare"));
  EXPECT_THAT(completions("molrun run gromacs-bench --tu"), ElementsAre("--tune"));
  EXPECT_THAT(completions("molrun plan alphafold --site aac"), ElementsAre("aac-mi325x", "aac-mi355x"));
  EXPECT_THAT(completions("molrun analyze trajectory --top"), ElementsAre("--topology"));
  EXPECT_THAT(completions("molrun analyze ms"), ElementsAre("msa"));
  EXPECT_THAT(completions("molrun run alphafold "), IsEmpty()) << "and so bash offers files";
  recipe("steps: [{name: a, run: ['true']}]");
  ASSERT_TRUE(exits(0, run()));
  EXPECT_THAT(completions("molrun status "), ElementsAre("last", status().id));
}

TEST_F(Installation, HasAGpuCheckThatFindsTheKernels) {
  use_gpus(1);
  env["ROCM_PATH"] = build_folder() / "stand-in";
  const Output output = capture(command({path() / "usr/lib/molrun/molrun-gpu-check", "--quick"}));
  EXPECT_TRUE(exits(0, output));
  EXPECT_THAT(output.out, HasSubstr("usr/lib/molrun/hip-kernels.hsaco"));
}

TEST_F(Installation, HasAManPageWithEachCommandsHelp) {
  NEED(is_installed("man"), "man");
  env["MANPATH"] = "";
  env["MANWIDTH"] = "160";
  const Output page = capture(command({"man", "--warnings", "molrun"}));
  EXPECT_EQ(page.err, "");
  for (const char* text :
       {"Usage: molrun run", "--sweep", "Usage: molrun analyze trajectory", "EXIT STATUS"}) {
    EXPECT_THAT(page.out, HasSubstr(text));
  }
}

class Archive : public InPodman {
 protected:
  void SetUp() override {
    const std::vector<fs::path> archives = matching_paths(build_folder() / "molrun-*.tar.gz");
    NEED(!archives.empty(), "./dev package");
    InPodman::SetUp();
    make_folders(folder);
    ASSERT_TRUE(exits(0, capture({{"tar", "-xf", archives[0], "--strip-components=1", "-C", folder}})));
  }

  fs::path folder = path() / "some where";
};

TEST_F(Archive, AnalyzesInAContainerThatHasNoneOfItsLibraries) {
  write("two.gro",
        "two\n2\n    1SOL     OW    1   1.000   1.000   1.000\n    2SOL     OW    2   1.000   1.000   "
        "1.500\n 3 3 3\n");
  const Output output =
      molrun({"exec", "debian", "--", folder / "bin/molrun", "analyze", "trajectory", "-s", "two.gro", "-f",
              "two.gro", "--select", "name OW", "--gyration", "--out", "out"});
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(read("out/gyration.xvg"), HasSubstr(" 0.25"));
}

TEST_F(Archive, AndTheDebHoldCodeForEachInstinctGpu) {
  const fs::path deb = matching_paths(build_folder() / "molrun_*.deb").at(0);
  ASSERT_TRUE(exits(0, capture({{"dpkg-deb", "--extract", deb, path() / "deb"}})));
  use_gpus(1);
  env["ROCM_PATH"] = build_folder() / "stand-in";
  write("a.a3m", ">q\nACD\n");
  for (const fs::path& prefix : {folder, path() / "deb/usr"}) {
    EXPECT_THAT(targets_in(prefix / "lib/molrun/hip-kernels.hsaco"),
                ElementsAre("gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"));
    launcher = {prefix / "bin/molrun"};
    EXPECT_THAT(molrun({"analyze", "msa", "a.a3m", "--device", "hip"}).out, HasSubstr("on GPU stand-in"));
  }
}

TEST_F(Archive, UnpacksADatasetWithItsOwnLibarchive) {
  const TestServer server(*this);
  write("table", "seven");
  ASSERT_TRUE(exits(0, capture(command({"tar", "--zstd", "-cf", "db.tar.zst", "table"}))));
  write("home/datasets/db.yaml",
        "format: 1\nname: db\nfiles: [table]\nsha256: unknown\nurl: " + server.url("plain", "db.tar.zst"));
  recipe(R"(params: {data: {type: file, default: db}}
steps: [{name: a, run: [cat, "{{data}}"]}])");
  launcher = {"env", "LD_DEBUG=libs", folder / "bin/molrun"};
  runtime = "host";
  EXPECT_THAT(run().err, testing::ContainsRegex("calling init: [^\n]*some where/[^\n]*libarchive"));
  EXPECT_THAT(read("out/logs/a.log"), HasSubstr("seven"));
}

TEST_F(Archive, HasAModuleFileThatFindsItFromAnywhere) {
  NEED(is_present("/usr/share/modules/init/bash"), "Environment Modules");
  make_folders(path() / "modules/molrun");
  write_link(path() / "modules/molrun/linked", folder / "share/modulefiles/molrun" / MOLRUN_VERSION);
  const Output output = capture(
      command({"bash", "-c",
               ". /usr/share/modules/init/bash; module use modules; module load molrun; command -v molrun"}));
  EXPECT_EQ(output.out, (folder / "bin/molrun\n").string()) << output.err;
}

}  // namespace
}  // namespace molrun
