// What earlier releases stored and offered. tests/release/README.md describes the files.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "support/json.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Release : public SystemTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    NEED(is_installed("zstd"), "zstd");
    fs::copy(frozen("written"), path(), fs::copy_options::recursive);
    ASSERT_TRUE(exits(0, capture(command({"tar", "--extract", "--no-same-owner", "--preserve-permissions",
                                          "--file", frozen("stored.tar.zst")}))));
    for (const char* folder : {"store", "class/hand-in"}) {
      fs::rename(path() / folder / "USER", path() / folder / user_name(::geteuid()));
    }
    fill_in_records({{"/srv/work", path()},
                     {"/srv/build", build_folder()},
                     {"release-host", host_name()},
                     {"Release processor", read_machine().cpu_model}});
    for (const fs::path& link : matching_paths(path() / "home/runs/*")) {
      write_link(link, replace_all(fs::read_symlink(link), "/srv/work", path().string()));
    }
    env["MOLRUN_PATH"] = path() / "catalog";
  }

  static fs::path frozen(const fs::path& name) {
    return source_folder() / "tests/release" / GetParam() / name;
  }

  void fill_in_records(const std::map<std::string, std::string>& values) {
    const Pattern is_record(R"(/state/|/run\.json$|^(claims|class|catalog/sites)/)", Pattern::Use::match);
    for (const fs::path& file : std::vector<fs::path>(fs::recursive_directory_iterator(path()), {})) {
      const std::string name = file.lexically_relative(path());
      if (!fs::is_regular_file(file) || !is_record.matches(name)) continue;
      std::string text = read_file(file);
      for (const auto& [placeholder, value] : values) text = replace_all(text, placeholder, value);
      // Overwriting it, or write_file, would wait for the disk some hundred times.
      fs::remove(file);
      std::ofstream(file) << text;
    }
  }

  // The stored GROMACS runs named no image, and so got this one.
  void use_gromacs_image() {
    use_runtime("podman");
    if (cannot_go_on()) return;
    ASSERT_TRUE(exits(0, molrun(words("prepare gromacs-bench --image gromacs@cpu"))));
    fill_in_records(
        {{"id-of-gromacs@cpu", ask("plan gromacs-bench --image gromacs@cpu").at("image").at("id")}});
  }

  Json ask(const std::string& line) {
    const Output output = molrun(words(line + " --json"));
    EXPECT_TRUE(exits(0, output)) << line;
    return Json::parse(output.out);
  }

  Json stored_record(const std::string& run) { return Json::parse(read(run + "/run.json")); }

  // Every value of `old` is in `now`, in the same place.
  static void expect_all_of(const Json& old, const Json& now) {
    for (const Json& change : Json::diff(old, now)) EXPECT_EQ(change.at("op"), "add") << change;
  }

  // Returns the new record.
  Json expect_to_resume(const std::string& run) {
    SCOPED_TRACE(run);
    const Json before = stored_record(run);
    Json after = ask("resume " + run);
    EXPECT_EQ(after.at("status"), "succeeded");
    expect_all_of(before.at("image"), after.at("image"));
    for (const Json& step : before.at("steps")) {
      if (step.at("status") != "succeeded") continue;
      const fs::path attempts = path() / run / "state/steps" / step.at("name").get<std::string>();
      EXPECT_THAT(matching_paths(attempts / "*"), ElementsAre(attempts / "1")) << "it was run again";
    }
    for (const fs::path& replaced : matching_paths(path() / run / "previous/*/*")) {
      EXPECT_THAT(replaced.filename().string(), testing::AnyOf("logs", "inputs")) << "a step began afresh";
    }
    return after;
  }

  static void expect_metrics_of(const std::string& run, const Json& record) {
    const Pattern listed(" in " + run + ": (.+)");
    Strings names;
    for_each_line(frozen("offered/metrics.txt"), [&](std::string_view line) {
      if (const auto name = listed.find_in(line)) names.push_back(*name);
    });
    ASSERT_THAT(names, Not(IsEmpty()));
    EXPECT_THAT(keys_of(record.at("metrics").get<Values>()), testing::IsSupersetOf(names));
  }
};
INSTANTIATE_TEST_SUITE_P(Of, Release, testing::Values("0c1931f"),
                         [](const auto& test) { return test.param; });

TEST_P(Release, AllThatItOfferedIsStillOffered) {
  NEED(is_installed("python3"), "Python");
  ASSERT_TRUE(
      exits(0, capture(command({"python3", "-B", frozen("../offered.py"), launcher.back(), "offered"}))));
  for (const std::string list : {"commands.txt", "catalog.txt", "json-keys.txt", "exit-codes.txt"}) {
    const Strings now = split(read("offered/" + list), '\n');
    Strings lost = split(read_file(frozen("offered/" + list)), '\n');
    std::erase_if(lost, [&](const std::string& line) { return is_one_of(line, now); });
    EXPECT_THAT(lost, IsEmpty()) << list;
  }
}

TEST_P(Release, ItsRunsAreListedAndOpenWholeAndReport) {
  remove_tree(path() / "runs/slurm-queued");  // only Slurm can say how it stands
  const Json listed = ask("list runs").at("runs");
  ASSERT_EQ(listed.size(), matching_paths(path() / "runs/*").size() - 1) << "all but the student's";
  for (const Json& row : listed) {
    const std::string run = fs::path(row.at("folder").get<std::string>()).lexically_relative(path());
    SCOPED_TRACE(run);
    const Json old = stored_record(run);
    expect_all_of(old, ask("status " + row.at("id").get<std::string>()));
    EXPECT_EQ(row.at("status"), old.at("status"));
    fs::remove(path() / run / "report.html");
    ask("report " + run);
    EXPECT_THAT(read(run + "/report.html"), HasSubstr(old.at("id").get<std::string>()));
  }
  EXPECT_THAT(read("runs/alphafold/report.html"), HasSubstr("alt=\"pae-1\""));
  EXPECT_EQ(molrun({"logs", "runs/finished", "sum"}).out, "total 10\n");
}

TEST_P(Release, ItsRunsResumeWithoutRedoingAStep) {
  for (const std::string run : {"finished", "paused", "failed", "interrupted", "cancelled"}) {
    EXPECT_EQ(expect_to_resume("runs/" + run).at("headline"), "10 apples");
    EXPECT_EQ(read("runs/" + run + "/result.txt"), "10 3\n");
  }
  expect_to_resume("runs/swept-cancelled");
  for (const std::string point : {"runs/swept-cancelled/points/0", "runs/swept-cancelled/points/1"}) {
    EXPECT_EQ(read(point + "/sum-ran"), "\n");
    EXPECT_EQ(read(point + "/result.txt"), "10 3\n");
  }
}

TEST_P(Release, ItsRunsReproduceFromTheirOwnCopies) {
  remove_tree(path() / "catalog");
  remove_tree(path() / "hits.a3m");
  EXPECT_EQ(ask("reproduce runs/finished").at("agrees"), true);
  expect_all_of(stored_record("runs/swept").at("points"), ask("reproduce runs/swept").at("points"));
}

// As if molrun had died between the end of the step and its verdict.
TEST_P(Release, TheSummaryOfAnAnalysisIsRead) {
  ASSERT_TRUE(fs::remove(path() / "runs/paused/state/steps/depth/1/result.json"));
  expect_all_of(Json::parse(read("runs/paused/depth/summary.json")).at("metrics"),
                expect_to_resume("runs/paused").at("metrics"));
  EXPECT_THAT(read("runs/paused/report.html"), HasSubstr("alt=\"coverage\""));
}

TEST_P(Release, ItsSlurmRunsStartResumeAndReproduce) {
  // One job was in the queue during the upgrade.
  const std::string id = stored_record("runs/slurm-queued").at("jobs").at(0).at("id");
  use_cluster("FirstJobId=" + id);
  if (cannot_go_on()) return;
  const fs::path script = matching_paths(path() / "runs/slurm-queued/state/jobs/*.sh").at(0);
  ASSERT_TRUE(exits(0, capture(command({"sbatch", script}))));
  ASSERT_TRUE(exits(0, capture(command({"scontrol", "release", id}))));
  eventually([&] { return !is_live(status("runs/slurm-queued").status); });
  EXPECT_EQ(step_statuses("runs/slurm-queued"), "sum:succeeded depth:succeeded finish:succeeded");

  EXPECT_EQ(expect_to_resume("runs/slurm-cancelled").at("scheduler"), "slurm");
  const Json again = ask("reproduce runs/slurm-finished");
  EXPECT_EQ(again.at("agrees"), true);
  EXPECT_EQ(again.at("jobs").size(), 2U);
}

TEST_P(Release, ItsBenchmarksResumeOnTheirOwnImage) {
  use_gromacs_image();
  if (cannot_go_on()) return;
  for (const std::string run : {"runs/bench", "runs/tuned"}) {
    const Json old = stored_record(run);
    const Json now = expect_to_resume(run);
    expect_all_of(old.at("metrics"), now.at("metrics"));
    expect_metrics_of(run, now);
  }
  expect_metrics_of("runs/bench", expect_to_resume("runs/bench-interrupted"));
}

TEST_P(Release, ItsGromacsRunsReproduceOnTheirOwnImage) {
  use_gromacs_image();
  if (cannot_go_on()) return;
  const Json old = stored_record("runs/bench");
  const Json again = ask("reproduce runs/bench");
  expect_all_of(old.at("image"), again.at("image"));
  expect_metrics_of("runs/bench", again);
  EXPECT_EQ(again.at("metrics").at("atoms"), old.at("metrics").at("atoms"));
  for (const std::string run : {"runs/bench-interrupted", "runs/md"}) {
    EXPECT_EQ(ask("reproduce --plan " + run).at("image").at("id"), old.at("image").at("id")) << run;
  }
}

TEST_P(Release, ItsSimulationResumesFromItsCheckpoint) {
  use_gromacs_image();
  if (cannot_go_on()) return;
  expect_metrics_of("runs/md", expect_to_resume("runs/md"));
  EXPECT_THAT(read("runs/md/md/md.log"), HasSubstr("Restarting from checkpoint"));
}

TEST_P(Release, ItsTuningIsUsed) {
  NEED(::geteuid() == 0, "root, to give the processor another name");
  use_gromacs_image();
  if (cannot_go_on()) return;
  write("cpuinfo", replace_all(read_file("/proc/cpuinfo"), read_machine().cpu_model, "Release processor"));
  gateway = {"unshare",         "--mount", "sh", "-c", R"(mount --bind "$0" /proc/cpuinfo && exec "$@")",
             path() / "cpuinfo"};
  const Output output = molrun(
      words("run gromacs-md runs/md/md/md.tpr --image gromacs@cpu --cpus 1 --length 0.0001 --until md"));
  EXPECT_TRUE(exits(0, output));
  EXPECT_THAT(
      output.err,
      HasSubstr(stored_record("runs/tuned").at("metrics").at("layout").get<std::string>() + ", as tuned"));
}

TEST_P(Release, ItsAlignmentsAreTakenFromTheCache) {
  use_runtime("podman");
  if (cannot_go_on()) return;
  env["MOLRUN_PATH"] = source_folder() / "tests/alphafold";
  expect_metrics_of("runs/alphafold", ask("run alphafold dimer.fasta --image stand-in --databases "
                                          "./databases --gpus 0 --predictions 1 --out out"));
  EXPECT_THAT(read("out/logs/search.log"), HasSubstr("searched 0, and took 8 from the cache"));
}

TEST_P(Release, ItsClassReportsAndAStudentResumes) {
  env["MOLRUN_CLASS"] = path() / "class/class.yaml";
  const auto students = [&] { return molrun({"report", "class/hand-in"}).out; };
  EXPECT_THAT(students(),
              AllOf(testing::ContainsRegex(user_name(::geteuid()) + " +working .* every-key paused"),
                    HasSubstr("absent")));
  expect_to_resume("runs/student");
  EXPECT_THAT(students(), AllOf(HasSubstr("1 of 2 students handed in"), HasSubstr("6 apples")));
}

TEST_P(Release, ItsClaimsAreHonouredAndRemovedOnceDead) {
  env["MOLRUN_SYSROOT"] = path() / "machine";
  fill_in_records({{"release-boot", boot_id()}});
  fs::rename(path() / "claims", path() / "leases");
  const auto run_of = [&](const std::string& claim) {
    return Json::parse(read("leases/" + claim)).at("run");
  };
  // As the release's processes hold them.
  std::vector<File> locked;
  for (const fs::path& claim : matching_paths(path() / "leases/*")) {
    struct flock lock {};
    lock.l_type = F_WRLCK;
    ASSERT_EQ(::fcntl(locked.emplace_back(claim, O_WRONLY).descriptor(), F_OFD_SETLK, &lock), 0);
  }
  fs::last_write_time(path() / "leases/holding.claim",
                      fs::file_time_type::clock::now() - std::chrono::hours(1));
  const Json seen = ask("gpus");
  EXPECT_EQ(seen.at("gpus").at(1).at("lease").at("run"), run_of("holding.claim"));
  EXPECT_EQ(seen.at("queue").at(0).at("run"), run_of("waiting.claim"));

  recipe("steps: [{name: a, run: ['true']}]");
  Process process = start(run_args({"--gpus", "1"}));
  eventually([&] { return contains(read("background.log"), "waiting for 1 GPU") || process.poll(); });
  EXPECT_THAT(read("background.log"), HasSubstr(user_name(::geteuid()) + " has 1"));
  locked.clear();
  EXPECT_EQ(process.wait(), 0);
  EXPECT_TRUE(fs::is_empty(path() / "leases"));
}

TEST_P(Release, ItsSharedStoreIsUsed) {
  const fs::path images = path() / "store" / user_name(::geteuid()) / "images";
  const Json listed = ask("list images --site lab --runtime host");
  for (const std::string form : {".tar", ".podman", ".sif", ".sqsh"}) {
    EXPECT_THAT(listed.dump(), HasSubstr(matching_paths(images / ("tiny-*" + form)).at(0).string()));
  }
  for (const auto& [name, form] : {std::pair("apptainer", ".sif"), {"enroot", ".sqsh"}}) {
    const Json plan = ask(fmt::format("plan every-key hits --site lab --image tiny --runtime {}", name));
    const fs::path file = fs::canonical(plan.at("image").at("file").get<std::string>());
    EXPECT_EQ(file, images / (replace_all(plan.at("image").at("id"), ":", "-") + form));
  }
  // The dataset's URL has no server.
  EXPECT_EQ(ask("run every-key hits --site lab --runtime host").at("metrics").at("depth"), 3);
}

TEST_P(Release, ItsSettingsAndDiagnosesApply) {
  EXPECT_THAT(molrun(words("run every-key hits.a3m --runtime host --fail")).err,
              AllOf(HasSubstr("the basket is empty"), HasSubstr("pick some more")));
  write("home/config.yaml", replace_all(read("settings/config.yaml"), "/cluster", path().string()));
  make_folders(path() / "work" / user_name(::geteuid()));
  env["USER"] = user_name(::geteuid());
  expect_all_of({{"LAB", "mine"}, {"ROOM", "here"}},
                ask("plan every-key hits.a3m").at("steps").at(0).at("env"));
}

}  // namespace
}  // namespace molrun
