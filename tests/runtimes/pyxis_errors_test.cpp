#include "catalog/catalog.hpp"
#include "helpers/testing.hpp"
#include "runtimes/runtime.hpp"

namespace molrun {
namespace {

TEST(PyxisErrors, AreRecognisedWithThePrefixOfEachReleaseOfSlurm) {
  const auto pyxis = make_runtime("pyxis", {});
  const auto signatures = Catalog({source_folder()}).signatures();
  for (const std::string prefix : {"slurmstepd: ", "slurmstepd-n1: ", "", "[2026-10-10T08:30:15.097] "}) {
    const std::string log = replace_all(
        "@pyxis: container start failed with error code: 1\n"
        "@pyxis:     enroot-nsenter: failed to create user namespace: Permission denied\n"
        "@pyxis: couldn't start container\n@spank: required plugin spank_pyxis.so: task_init() failed with "
        "rc=-1\n",
        "@", prefix + "error: ");
    for (const char* before : {"", "srun: warning: can't honor --ntasks-per-node\n"}) {
      EXPECT_THAT(complaint_of([&] { pyxis->require_started("python3", 1, before + log); }),
                  HasSubstr("Pyxis could not start"))
          << prefix;
    }
    EXPECT_THAT(diagnose({}, log, signatures).cause, HasSubstr("user namespace"));
  }
  EXPECT_NO_THROW(
      pyxis->require_started("python3", 1, "ZeroDivisionError\nerror: pyxis: failed to remove container\n"));
}

TEST(PullLimit, IsRecognisedInTheWordsOfEachTool) {
  const auto signatures = Catalog({source_folder()}).signatures();
  for (const char* log : {"Error response from daemon: toomanyrequests: Rate exceeded",
                          "[ERROR] URL https://registry.example/v2/a/manifests/1 returned error code: 429",
                          "received unexpected HTTP status: 429 Too Many Requests"}) {
    EXPECT_THAT(diagnose({}, log, signatures).cause, HasSubstr("too many requests")) << log;
  }
}

}  // namespace
}  // namespace molrun
