// Sites, the user's configuration, and software on the host.
#include "host/machine.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class HostSoftware : public SystemTest {
 protected:
  void configure(const std::string& setup) {
    write("home/config.yaml", "format: 1\nenvironments: {debian: " + setup + "}");
  }

  Output echo(const std::string& words, const Strings& options = {}) {
    recipe("steps: [{name: a, run: [sh, -c, 'echo " + words + "']}]");
    fs::remove_all(path() / "out");
    return run(options);
  }
};

TEST_F(HostSoftware, MolrunsThreadsAndGpusWinOverAModules) {
  NEED(is_present("/etc/profile.d/modules.sh"), "environment-modules");
  use_gpus(2);
  env["MODULEPATH"] = path() / "modules";
  write("modules/app/1",
        "#%Module\nsetenv APP loaded\nsetenv OMP_NUM_THREADS 99\nsetenv MKL_NUM_THREADS 99\nsetenv "
        "HIP_VISIBLE_DEVICES 5\nsetenv "
        "ROCR_VISIBLE_DEVICES 5\n");
  configure("{modules: [app/1]}");
  ASSERT_TRUE(exits(
      0, echo("$APP $OMP_NUM_THREADS$MKL_NUM_THREADS $ROCR_VISIBLE_DEVICES ${HIP_VISIBLE_DEVICES-unset}",
              {"--gpus", "2", "--cpus", "1"})));
  EXPECT_EQ(read("out/logs/a.log"), "loaded 1 0,1 unset\n");

  configure("{modules: [app/2]}");
  const Output output = echo("");
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, AllOf(HasSubstr("its environment could not be set up"), HasSubstr("app/2")));
}

TEST_F(HostSoftware, RocmSelectsAnInstallation) {
  use_gpus(0);
  for (const char* version : {"5.2.3", "5.7.2"}) {
    make_folders(path() / "root/opt" / (std::string("rocm-") + version));
  }
  env["LD_LIBRARY_PATH"] = "/mine";
  ASSERT_TRUE(exits(0, echo("$ROCM_PATH $LD_LIBRARY_PATH", {"--rocm", "5.2.3"})));
  EXPECT_EQ(replace_all(read("out/logs/a.log"), (path() / "root").string(), ""),
            "/opt/rocm-5.2.3 /opt/rocm-5.2.3/lib:/opt/rocm-5.2.3/hip/lib:/mine\n");
  EXPECT_THAT(echo("", {"--rocm", "6"}).err, HasSubstr("choose from: 5.2.3, 5.7.2"));
}

TEST_F(HostSoftware, TheUsersOwnEnvironmentReplacesTheSites) {
  configure("{source: " + write("activate", "export WHOSE=site$#").string() + "}");
  ASSERT_TRUE(exits(0, echo("$WHOSE")));
  EXPECT_EQ(read("out/logs/a.log"), "site0\n");
  write_link(path() / "my env/bin/tool", "/bin/echo");
  ASSERT_TRUE(exits(0, echo("$WHOSE$(tool mine)", {"--venv", "my env"})));
  EXPECT_EQ(read("out/logs/a.log"), "mine\n");
}

TEST_F(HostSoftware, PrepareMakesTheSitesEnvironmentWithUvOnce) {
  NEED(is_installed("uv") && is_installed("python3"), "uv and python3");
  write("wheel/tiny.py", "print('imported')");
  write("wheel/tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n");
  write("wheel/tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
  write("wheel/tiny-1.dist-info/RECORD", "");
  write("index/tiny/index.html", R"(<a href="tiny-1-py3-none-any.whl">tiny-1-py3-none-any.whl</a>)");
  ASSERT_TRUE(exits(
      0, capture(command(
             {"sh", "-c", "cd wheel && python3 -m zipfile -c ../index/tiny/tiny-1-py3-none-any.whl *"}))));
  write("home/config.yaml", "format: 1\nstorage: " + path().string() +
                                "\nenvironments: {debian: {uv: {packages: [tiny==1], index: 'file://" +
                                (path() / "index").string() + "'}}}");
  recipe("steps: [{name: a, run: [python3, -c, import tiny]}]");
  ASSERT_TRUE(exits(0, molrun({"prepare", "r.yaml", "--runtime", "host"})));
  EXPECT_TRUE(is_present(path() / "molrun/cache/uv"));
  EXPECT_THAT(run().err, Not(HasSubstr("making")));
  EXPECT_EQ(read("out/logs/a.log"), "imported\n");
}

using Precedence = SystemTest;

TEST_F(Precedence, IsOptionThenConfigurationThenTheSiteOfThisHost) {
  env["MOLRUN_SITE"] = "";
  write("home/sites/lab.yaml",
        "format: 1\nname: lab\nruntime: host\nenv: {A: site, B: site, C: site}\nhosts: ['" + host_name() +
            "']");
  write("home/config.yaml", "format: 1\nenv: {B: config, C: config}");
  EXPECT_EQ(molrun({"exec", "debian", "--env", "C=option", "--", "printenv", "A", "B", "C"}).out,
            "site\nconfig\noption\n");
}

}  // namespace
}  // namespace molrun
