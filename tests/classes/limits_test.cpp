#include "classes/limits.hpp"

#include <unistd.h>

#include "classes/enrolment.hpp"
#include "helpers/testing.hpp"

namespace molrun {
namespace {

// A class that allows two GPUs and an hour, and that someone else teaches.
Course two_gpu_course() {
  return {.name = "bio301", .most_gpus = 2, .most_minutes = 60, .instructor = ::geteuid() + 1};
}

Request enrolled(Request request, bool is_time_typed = false) {
  enrol(two_gpu_course(), request, is_time_typed ? request.slurm : JobOptions{});
  return request;
}

TEST(ClassLimits, GpusAreCountedOverAllNodes) {
  EXPECT_NO_THROW(require_class_limits(enrolled({.gpus = 2})));
  EXPECT_THAT(complaint_of([] { require_class_limits(enrolled({.gpus = 2, .nodes = 2})); }),
              HasSubstr("bio301 allows each student 2 GPUs"));
}

TEST(ClassLimits, ALongTimeIsRefusedIfTypedAndShortenedIfNot) {
  const Request request{.scheduler = "slurm", .slurm = {.values = {{"time", "02:00:00"}}}};
  EXPECT_EQ(minutes_of(enrolled(request).slurm), 60);
  EXPECT_THAT(complaint_of([&] { require_class_limits(enrolled(request, true)); }),
              HasSubstr("allows a job 60 minutes"));
}

TEST(ClassLimits, TheInstructorHasNone) {
  Course course = two_gpu_course();
  course.instructor = ::geteuid();
  Request request{.scheduler = "slurm", .gpus = 8};
  enrol(course, request, {});
  EXPECT_NO_THROW(require_class_limits(request));
  EXPECT_FALSE(runs_one_at_a_time(request));
  EXPECT_TRUE(runs_one_at_a_time(enrolled({})));
}

TEST(ClassLimits, OnlyUnfinishedRunsOfTheSameClassCountAndASweepCountsAsItsLargestPoint) {
  std::vector<Record> others(1);
  Record& other = others.front();
  other.id = "earlier";
  other.status = Status::running;
  other.request = enrolled({.gpus = 1});
  const Request sweep = enrolled({.sweep = {{.name = "gpus", .values = {"1", "2"}}}});
  EXPECT_NO_THROW(require_room_in_class(enrolled({.gpus = 1}), others));
  EXPECT_THAT(complaint_of([&] { require_room_in_class(sweep, others); }),
              AllOf(HasSubstr("that would be 3"), HasSubstr("molrun cancel earlier")));
  other.status = Status::succeeded;
  EXPECT_NO_THROW(require_room_in_class(sweep, others));
  other.status = Status::running;
  other.request.enrolment.course = "chem101";
  EXPECT_NO_THROW(require_room_in_class(sweep, others));
}

}  // namespace
}  // namespace molrun
