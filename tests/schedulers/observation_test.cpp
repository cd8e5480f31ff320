#include "schedulers/slurm/observation.hpp"

#include "helpers/testing.hpp"

namespace molrun {
namespace {

// "STATUS REASON" of a run whose only job has this line in squeue, and this log.
std::string verdict(Status recorded, const std::string& line, const std::string& log = "") {
  Scratch folder;
  folder.write("job.log", log);
  Record record{.status = recorded,
                .folder = folder.path(),
                .jobs = {{.name = "n", .log = "job.log", .begun = recorded != Status::queued}}};
  Queue queue(line + "\n8|RUNNING|None|0|another", record.jobs);
  assess(record, queue);
  return to_text(record.status) + " " + record.reason.value_or(record.waiting.value_or(Waiting{}).text);
}

TEST(Observation, TellsEachEndingApart) {
  EXPECT_EQ(verdict(Status::queued, "7|PENDING|Resources|0|n"),
            "queued job 7 is pending (Resources): the nodes are busy");
  EXPECT_EQ(verdict(Status::running, "7|COMPLETING|None|0|n"), "running ");
  EXPECT_EQ(verdict(Status::running, "7|OUT_OF_MEMORY|None|0|n"), "failed out_of_memory");
  EXPECT_EQ(verdict(Status::failed, "7|OUT_OF_MEMORY|None|0|n"), "failed out_of_memory");
  EXPECT_EQ(verdict(Status::queued, "7|FAILED|NonZeroExitCode|0|n"), "failed machine");
}

TEST(Observation, TheLogTellsWhatSlurmHasForgotten) {
  EXPECT_EQ(
      verdict(Status::running, "",
              "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-01T00:00:00 DUE TO TIME LIMIT ***\n"),
      "failed timeout");
  EXPECT_EQ(verdict(Status::failed, "", "slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch.\n"),
            "failed out_of_memory");
  EXPECT_EQ(verdict(Status::running, "", "  | a step's own error: DUE TO TIME LIMIT\n"),
            "interrupted molrun_died");
}

}  // namespace
}  // namespace molrun
