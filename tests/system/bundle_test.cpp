// molrun doctor --bundle, and planning from the file that it writes.
#include <pwd.h>

#include "helpers/machines.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Bundle : public SystemTest {
 protected:
  // With no container runtime on PATH, doctor has little to try.
  std::string write_bundle() {
    for (const char* name : {"sh", "touch", "timeout"}) {
      write_link(path() / "few" / name, fs::path("/usr/bin") / name);
    }
    const Output output = capture(command({"env", "PATH=" + (path() / "few").string(), launcher.back(),
                                           "doctor", "--runtime", "host", "--bundle", "b.json"}));
    EXPECT_THAT(output.err, HasSubstr("wrote b.json"));
    return read("b.json");
  }

  // What molrun would do on the machine that MOLRUN_SYSROOT names, apart from where that machine's files are.
  std::string plans() {
    std::string all;
    for (const std::string line : {"gpus", "plan pytorch-check --gpus 1 --runtime docker --out o",
                                   "plan gromacs-bench --gpus 1 --runtime host --rocm 6.3 --out o",
                                   "plan node-check --runtime docker --out o"}) {
      Strings args = words(line);
      args.emplace_back("--json");
      const Output output = molrun(args);
      EXPECT_TRUE(exits(0, output));
      all += output.out + output.err;
    }
    return Pattern(R"(/home/cache/bundles/\w+)", Pattern::Use::match).replace_in(all, "/root");
  }
};

TEST_F(Bundle, GivesThePlansOfItsMachine) {
  NEED_SAMPLES();
  for (const char* name : {"drm-vega", "kfd-vega10", "kfd-mi210", "kfd-mi300x-cpx"}) {
    fs::remove_all(path() / "root");
    unpack_capture(name, path() / "root");
    for (const char* version : {"5.7.1", "6.3.3"}) {
      make_folders(path() / "root/opt" / (std::string("rocm-") + version));
    }
    if (contains(name, "mi210")) {
      make_folders(path() / "root/sys/class/kfd/kfd/topology/nodes/99/properties");  // hidden
    }
    write_link(path() / "root/opt/rocm", "/opt/rocm-5.7.1");
    env["MOLRUN_SYSROOT"] = path() / "root";
    const std::string on_machine = plans();
    write_bundle();
    fs::remove_all(path() / "root");
    env["MOLRUN_SYSROOT"] = "b.json";
    EXPECT_EQ(plans(), on_machine) << name;
  }
}

TEST_F(Bundle, GivesItsOwnCpusAndOnlyPlans) {
  use_gpus(4);
  fs::remove(path() / "root/dev/dri/renderD129");
  write("b.json",
        Pattern(R"(usable_cpus=\d+)", Pattern::Use::match).replace_in(write_bundle(), "usable_cpus=192"));
  env["MOLRUN_SYSROOT"] = "b.json";
  const auto plan = [&](const char* gpus) {
    return molrun({"plan", "pytorch-check", "--runtime", "host", "--gpus", gpus}).out;
  };
  EXPECT_THAT(plan("2"), HasSubstr("--cpus=96"));
  EXPECT_THAT(plan("4"), HasSubstr("renderD129 does not exist"));
  EXPECT_THAT(molrun({"run", "pytorch-check", "--gpus", "0"}).err,
              HasSubstr("the bundle of another machine"));

  env["MOLRUN_SYSROOT"] = write("notes.txt", "mine");
  EXPECT_THAT(molrun({"gpus"}).err, HasSubstr("notes.txt: it is not a bundle"));
  EXPECT_TRUE(exits(2, molrun({"doctor", "--bundle", "notes.txt"})));
  EXPECT_EQ(read("notes.txt"), "mine");
}

TEST_F(Bundle, HoldsTheFailedLogButNoPlantedSecret) {
  use_gpus(1);
  write("root/sys/class/kfd/kfd/proc/271828/vram_0", "4096");
  const std::string person = ::getpwuid(65534)->pw_name;
  env.insert({{"HF_TOKEN", "planted-a"},
              {"https_proxy", "http://me:planted-b@127.0.0.1:9"},
              {"PROJECT", "planted-c"},
              {"HSA_XNACK", "1"}});
  fs::permissions(write("gmx", R"sh(#!/bin/sh
env
echo "the proxy refused planted-b"; echo "see https://me:planted-d@example.org/x?sig=planted-e"
echo "password: planted-f"; echo "Authorization: Basic planted-g"; echo "using hf_plantedplantedplanted"
echo "/home/planted-h/data is locked by )sh" +
                                   person + R"sh(."
echo "hipErrorNoBinaryForGpu"; exit 1)sh"),
                  fs::perms::all);
  ASSERT_TRUE(exits(1, molrun({"run", "gromacs-bench", "--runtime", "host", "--gmx", path() / "gmx", "--env",
                               "LAB=planted-i"})));
  const std::string bundle = write_bundle();
  EXPECT_THAT(bundle, AllOf(HasSubstr("hipErrorNoBinaryForGpu"), HasSubstr("locked by USER"),
                            HasSubstr(R"("HSA_XNACK": "1")")));
  EXPECT_THAT(bundle, AllOf(Not(HasSubstr("planted")), Not(HasSubstr(person)), Not(HasSubstr("271828"))));

  recipe("steps: [{name: planted, run: [sh, -c, 'echo planted; exit 7']}]");
  ASSERT_TRUE(exits(1, run()));
  EXPECT_THAT(write_bundle(), AllOf(HasSubstr(R"("exit_code": 7)"), Not(HasSubstr("planted"))));
}

}  // namespace
}  // namespace molrun
