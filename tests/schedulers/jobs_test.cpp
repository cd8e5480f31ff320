#include "schedulers/slurm/jobs.hpp"

#include "helpers/testing.hpp"
#include "plan/cluster_fit.hpp"
#include "plan/sweep.hpp"
#include "workloads/workloads.hpp"

namespace molrun {
namespace {

// On a machine that has no Slurm.
class Jobs : public testing::Test, public Scratch {
 protected:
  Task task_at(const std::string& site, const std::string& recipe) {
    Request full = request;
    apply_site(full, world.catalog.site(site));
    const Recipe loaded = world.catalog.recipe(recipe);
    full.recipe = loaded.source;
    return survey(full, loaded, "/shared/data/run", world);
  }

  std::vector<PlannedJob> jobs_at(const std::string& site, const std::string& recipe = "pytorch-check") {
    return plan_jobs(task_at(site, recipe), world);
  }

  std::string complaint_at(const std::string& site) {
    return complaint_of([&] { jobs_at(site); });
  }

  World world{{{"MOLRUN_HOME", path()}}, Catalog({source_folder()}), built_in_workloads()};
  Request request;
};

TEST_F(Jobs, AacGetsItsPartitionModuleStorageAndPyxis) {
  request.gpus = 2;
  set_job_option(request.slurm, "constraint", "cpx&nps4");
  const Task task = task_at("aac-mi325x", "pytorch-check");
  EXPECT_THAT(plan_jobs(task, world).at(0).script,
              AllOf(HasSubstr("#SBATCH --partition=256C8G1H_MI325X_Ubuntu22\n"),
                    HasSubstr("#SBATCH --constraint=cpx&nps4\n"), HasSubstr("#SBATCH --gres=gpu:2\n"),
                    HasSubstr("#SBATCH --cpus-per-task=8\n"), HasSubstr("module load rocm/7.2.0\n")));
  EXPECT_EQ(task.execution.image.front().image.variant, "rocm7.2");
  EXPECT_THAT(full_command(task, make_plan(task).steps[0]).argv,
              Contains(HasSubstr("--container-mounts=/shared/apps:/shared/apps:ro,/shared/apps2:/shared/"
                                 "apps2:ro,/shared/data:/shared/data,")));
  EXPECT_THAT(complaint_at("aac-mi355x"), HasSubstr("no feature 'nps4'"));
}

TEST_F(Jobs, ZenithBillsAGpuForEachSixteenCpusAndNeverGuessesTheAccount) {
  request.cpus = 40;
  set_job_option(request.slurm, "time", "90m");
  const Task task = task_at("zenith", "gromacs-bench");
  const auto jobs = plan_jobs(task, world);
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_THAT(jobs[0].script, AllOf(HasSubstr("--gres=gpu:3\n"),
                                    HasSubstr("module purge\nmodule load rhel9/default-amdgpu-zenith"),
                                    Not(HasSubstr("--account"))));
  EXPECT_THAT(jobs_section(task.request, {}, jobs).note, HasSubstr("at most 4.5 GPU-hours"));
  EXPECT_THAT(task.execution.problems.at(0).hint, HasSubstr("--account NAME-ZENITH-GPU"));
  EXPECT_THAT(complaint_at("zenith"), HasSubstr("a job with 1 GPU has 16"));
  request.cpus.reset();
  set_job_option(request.slurm, "account", "LAB-DAWN-GPU");
  EXPECT_THAT(complaint_at("zenith"), HasSubstr("is not an account of zenith"));
}

TEST_F(Jobs, AThousandPointsAreOneArrayForEachKindOfJob) {
  request.sweep = {parse_axis("steps=1001..2000")};
  const auto jobs = jobs_at("aac-mi355x", "gromacs-bench");
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_THAT(jobs[0].script, HasSubstr("#SBATCH --array=0-999\n"));

  request.sweep = {parse_axis("size=128..727"), parse_axis("gpus=1,8")};
  const auto mixed = jobs_at("aac-mi355x");
  ASSERT_EQ(mixed.size(), 4);
  EXPECT_THAT(mixed[3].script,
              AllOf(HasSubstr("--array=1,3,"), HasSubstr(",199\n"), HasSubstr("--gres=gpu:8")));
  EXPECT_EQ(mixed[3].offset, 1000);
}

TEST_F(Jobs, AFaultyPointIsNamed) {
  request.sweep = {parse_axis("gpus=8,9")};
  EXPECT_THAT(complaint_at("aac-mi355x"), HasSubstr("point 1: 9 GPUs asked for"));
  request.sweep = {parse_axis("sise=1")};
  EXPECT_THAT(complaint_at("aac-mi355x"), HasSubstr("did you mean 'size'?"));
}

TEST_F(Jobs, APathOnTheLoginNodesOwnDiskIsAProblem) {
  write("proc/self/mounts", "/dev/sda / ext4 rw 0 0\nserver:/home /home nfs4 rw 0 0\n");
  request.storage.shared = {"/scratch"};
  for (const char* seen : {"/home/user/run", "/scratch/run", "/usr/local/bin/molrun"}) {
    EXPECT_FALSE(why_unseen(seen, "", request, path())) << seen;
  }
  EXPECT_THAT(why_unseen("/tmp/run", "", request, path()).value().message, HasSubstr("the nodes do not see"));
}

TEST(JobOptions, TakeSlurmsFormsAndPlainOnesAndNothingThatBreaksALine) {
  for (const auto& [given, plain] : {std::pair{"90", "01:30:00"},
                                     {"2h", "02:00:00"},
                                     {"10:30", "00:11:00"},
                                     {"1-2", "1-02:00:00"},
                                     {"36:00:00", "1-12:00:00"}}) {
    JobOptions options;
    set_job_option(options, "time", given);
    EXPECT_EQ(options.values.at("time"), plain);
  }
  JobOptions options;
  for (const char* text : {"a b", "a#b", "a\nb", ""}) {
    EXPECT_THAT(complaint_of([&] { set_job_option(options, "qos", text); }),
                HasSubstr("cannot be written in"));
  }
  EXPECT_THAT(complaint_of([&] { add_sbatch_arg(options, "--output=x"); }),
              HasSubstr("molrun sets --output itself"));
}

TEST(Sinfo, TellsTheGpusInTheirManyForms) {
  const auto groups = parse_sinfo(
      "cpu* c1 64+ (null) (null)\ngpu g1 128 gpu:mi250x:4(S:0-1),gpu:mi250x:4(S:2-3),nic:1 amd,ib\n");
  EXPECT_EQ(in_partition(groups, "").at(0).cpus, 64);
  EXPECT_EQ(in_partition(groups, "x,gpu").at(0).gpus, 8);
  EXPECT_EQ(groups[1].gpu_type, "mi250x");
}

}  // namespace
}  // namespace molrun
