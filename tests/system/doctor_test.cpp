// molrun doctor, on made-up machines with real runtimes.
#include <unistd.h>

#include "helpers/machines.hpp"
#include "support/json.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Doctor : public InPodman {
 protected:
  // "STATUS TOPIC: MESSAGE; HINT" for each check.
  Strings findings(int exit_code) {
    const Output output = molrun({"doctor", "--json", "--runtime", runtime});
    EXPECT_TRUE(exits(exit_code, output));
    const Json document = Json::parse(output.out);
    Strings lines;
    for (const Json& check : document.at("checks")) {
      lines.push_back(check.value("status", "") + " " + check.value("topic", "") + ": " +
                      check.value("message", "") + "; " + check.value("hint", ""));
      EXPECT_TRUE(check["status"] == "ok" || !check.value("hint", "").empty()) << lines.back();
    }
    return lines;
  }

  void site(const std::string& body) {
    env["MOLRUN_SITE"] = write("lab.yaml", "format: 1\nname: lab\nruntime: podman\n" + body);
  }

  static auto has(const std::string& expression) { return Contains(testing::ContainsRegex(expression)); }
};

TEST_F(Doctor, StartsEachRuntimeAndPassesItAGpu) {
  use_runtime("docker");
  if (cannot_go_on()) return;
  use_gpus(2);
  EXPECT_THAT(findings(0), AllOf(has("ok podman: started a container"), has("ok docker: started a container"),
                                 has("ok docker: passed GPU 0"), has("ok host: started"),
                                 has("ok GPUs: 2 of Instinct MI100"), has("ok devices"),
                                 has("ok image: pytorch@rocm7.2")));
}

TEST_F(Doctor, OnlyTheRuntimeInUseHasToWork) {
  NEED(is_installed("docker"), "docker");
  EXPECT_THAT(findings(0), has("warning docker: Docker's daemon does not answer; .*systemctl start docker"));
  runtime = "docker";
  EXPECT_THAT(findings(3), has("failed docker"));
}

TEST_F(Doctor, HoldsRocmAgainstTheGpu) {
  use_gpus(1);
  add_gpu(path() / "root", 0, mi50);
  for (const char* folder : {"root/opt/rocm-5.7.2", "root/opt/rocm-6.4.0"}) make_folders(path() / folder);
  write_link(path() / "root/opt/rocm", "rocm-6.4.0");
  runtime = "host";
  EXPECT_THAT(findings(3),
              has("failed ROCm: .*takes ROCm up to 5.7, but the host has 6.4.0; .*--rocm 5.7.2"));
}

TEST_F(Doctor, SaysWhetherTheKernelsCanRun) {
  use_gpus(1);
  env["ROCM_PATH"] = build_folder() / "stand-in";
  EXPECT_THAT(findings(0), has("ok kernels: .*code for .*gfx908.*stand-in/lib/libamdhip64.so.6"));
  add_gpu(path() / "root", 0, {.target = 90000, .device_id = 0x6860});
  EXPECT_THAT(findings(0), has("warning kernels: .*not for gfx900; .*build-kernels --target gfx900"));
}

TEST_F(Doctor, NamesWhatAUserMayNotOpen) {
  NEED(::geteuid() == 0, "root");
  use_gpus(1, 61044);
  write("data/file", "");
  make_folders(path() / "leases");
  fs::permissions(path() / "data", fs::perms::owner_all);
  site("datasets: {db: " + (path() / "data/db").string() + "}");
  runtime = "host";
  become(61001);
  EXPECT_THAT(findings(3), AllOf(has("failed devices: .*dev/kfd; .*usermod -aG 61044"),
                                 has("failed dataset db: you may not read"),
                                 has("failed leases: .*closed to you; .*-m 1777")));
}

TEST_F(Doctor, WarnsOfStorageOnTheNetwork) {
  use_gpus(0);
  write("root/proc/self/mounts", "stor:/ / nfs4 rw 0 0\nproc /proc proc rw,hidepid=invisible 0 0\n");
  make_folders(path() / "leases");
  fs::permissions(path() / "leases", fs::perms::all | fs::perms::sticky_bit);
  site("gpu: MI100\ndatasets: {db: /absent/db}");
  EXPECT_THAT(findings(3), AllOf(has("warning images: .* is on nfs4.*graphroot"),
                                 has("warning leases: .*on the network"), has("warning leases: /proc hides"),
                                 has("failed dataset db: /absent/db is not on this machine"),
                                 has("failed GPUs: none found, but site lab has MI100")));
}

TEST_F(Doctor, OffersTheImageOfTheSitesScriptWithoutRunningIt) {
  write("scripts/run_fold_rocm.sh",
        "touch executed\nIMAGE=lab/fold:2.2\ndocker run --rm -v /data:/data $IMAGE\n");
  site("image_scripts: {fold: '" + (path() / "scripts/run_*rocm.sh").string() + "'}");
  const std::string setting = R"(images: {fold: "lab/fold:2.2"})";
  EXPECT_THAT(findings(0), Contains(HasSubstr(setting)));
  EXPECT_FALSE(is_present(path() / "executed"));
  write("home/config.yaml", "format: 1\n" + setting);
  EXPECT_THAT(findings(0), has("ok image: fold is lab/fold:2.2"));
  EXPECT_THAT(molrun({"exec", "fold", "--", "true"}).err, HasSubstr("lab/fold:2.2 is not on this machine"));
}

}  // namespace
}  // namespace molrun
