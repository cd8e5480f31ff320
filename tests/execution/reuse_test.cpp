#include "execution/reuse.hpp"

#include "helpers/testing.hpp"

namespace molrun {
namespace {

TEST(Reuse, OnlyAnUnchangedStepIsSkippedOrResumed) {
  const Dependency image{Dependency::Kind::image};
  const Dependency tpr{Dependency::Kind::input, "tpr"};
  const Dependencies now{{image, "1"}, {tpr, "a"}};
  EXPECT_EQ(decide({now, true}, now).action, Action::skip);
  EXPECT_EQ(decide({now, false, "md.gro"}, now).action, Action::resume);
  EXPECT_EQ(decide({now, true, "md.gro"}, now).reason, "md.gro is gone");
  for (const Dependencies& other : {Dependencies{{image, "1"}, {tpr, "b"}}, Dependencies{{image, "1"}}}) {
    for (const bool succeeded : {true, false}) {
      EXPECT_EQ(decide({now, succeeded}, other).action, Action::redo);
      EXPECT_EQ(decide({other, succeeded}, now).reason, "input tpr has changed");
    }
  }
}

TEST(Reuse, OnlyATimingDependsOnTheProcessor) {
  const Task first{.facts = {.folder = "/a", .machine = {.cpu_model = "one"}}};
  const Task second{.facts = {.folder = "/b", .machine = {.cpu_model = "another"}}};
  EXPECT_EQ(dependencies_of({.command = {{"cat", "/a/x"}}}, {}, first, {}),
            dependencies_of({.command = {{"cat", "/b/x"}}}, {}, second, {}));
  EXPECT_NE(dependencies_of({.is_timing = true}, {}, first, {}),
            dependencies_of({.is_timing = true}, {}, second, {}));
}

}  // namespace
}  // namespace molrun
