#include "analysis/formats/mdlog.hpp"

#include "analysis/statistics.hpp"
#include "helpers/testing.hpp"
#include "support/process.hpp"

namespace molrun {
namespace {

constexpr const char* started = "Started mdrun on rank 0 Mon Jan  5 10:00:00 2026\n";
constexpr const char* finished = "Finished mdrun on rank 0 Mon Jan  5 10:01:00 2026\n";
constexpr const char* performance = "          (ns/day)    (hour/ns)\nPerformance:   12.500        1.920\n";

MdLog read(const Strings& parts) {
  Scratch scratch;
  return read_mdlog(scratch.write("md.log", join(parts, "")));
}

TEST(MdLog, TellsTheEndingsApart) {
  EXPECT_EQ(read({started, performance, finished}).status, MdStatus::completed);
  EXPECT_EQ(read({started, "Step 40: Run time exceeded 0.001 hours, will terminate the run\n", performance,
                  finished})
                .status,
            MdStatus::time_limit);
  EXPECT_EQ(
      read({started, "Received the TERM signal, stopping within 80 steps\n", performance, finished}).status,
      MdStatus::interrupted);
  EXPECT_EQ(read({started, finished}).status, MdStatus::incomplete);
}

TEST(MdLog, KeepsTheErrorsText) {
  const MdLog log = read({started, "Fatal error:\nToo many LINCS\nwarnings\n\nFor more information see\n"});
  EXPECT_EQ(log.status, MdStatus::failed);
  EXPECT_EQ(log.error, "Too many LINCS warnings");
}

TEST(MdLog, FindsTheColumnByItsHeading) {
  EXPECT_EQ(read({"(Mnbf/s) (GFlops) (ns/day) (hour/ns)\nPerformance: 1.0 2.0 3.0 8.0\n"}).ns_per_day, 3.0);
  EXPECT_EQ(read({"(ns/day) (hour/ns) (ms/step) (Matom*steps/s)\nPerformance: 1.5 2.0 3.0 4.0\n"}).ns_per_day,
            1.5);
}

TEST(MdLog, ALineCutShortIsNoResult) {
  const MdLog log = read({started, "(ns/day) (hour/ns)\nPerformance:    12"});
  EXPECT_EQ(log.status, MdStatus::incomplete);
  EXPECT_FALSE(log.ns_per_day);
}

TEST(MdLog, OnlyTheLastPartOfAContinuedRunCounts) {
  const std::string first = join({started, "Received the INT signal\n", performance, finished}, "");
  EXPECT_EQ(read({first, started, performance, finished}).status, MdStatus::completed);
  EXPECT_FALSE(read({first, started}).ns_per_day);
}

// awk reads the figure a second way. What each log is known to be is listed here.
TEST(MdLog, ReadsEveryPublishedLog) {
  NEED_SAMPLES();
  const Strings unfinished{"nc2-cubic-md_2nodes2smt_201809281336.log", "analyze-files-w-errors_7_bench.log",
                           "system_npt.log.1", "system_nvt.log.1"};
  const Strings signalled{"system_vle.log", "system_vle.log.1"};
  const Strings minimisations{"system_em.log", "step4.0_minimization.log"};
  int count = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(sample("gromacs"))) {
    if (!file.parent_path().filename().string().starts_with("logs-")) continue;
    SCOPED_TRACE(file);
    ++count;
    const std::string name = file.filename();
    const MdLog log = read_mdlog(file);
    const std::string figure =
        capture({{"awk", "/^Performance:/ { last = $2 } END { printf last }", file}}).out;
    EXPECT_TRUE(log.recognised);
    EXPECT_EQ(log.ns_per_day, is_one_of(name, minimisations) ? std::nullopt : parse_number(figure));
    EXPECT_EQ(to_text(log.status), is_one_of(name, unfinished)  ? "incomplete"
                                   : is_one_of(name, signalled) ? "interrupted"
                                                                : "completed");
  }
  EXPECT_GE(count, 47);
}

TEST(Statistics, MedianOfOddAndEvenCounts) {
  EXPECT_EQ(dispersion_of({9, 1, 2}).median, 2);
  const Dispersion spread = dispersion_of({9, 1, 2, 4});
  EXPECT_THAT((std::vector{spread.min, spread.median, spread.max}), ElementsAre(1, 3, 9));
}

}  // namespace
}  // namespace molrun
