#include "execution/reuse.hpp"

#include "helpers/testing.hpp"

namespace molrun {
namespace {

TEST(Reuse, OnlyAnUnchangedStepIsSkippedOrCarriesOn) {
  const Basis basis{{"the image", "1"}, {"input tpr", "a"}};
  EXPECT_EQ(decide({basis, true}, basis).action, Action::skip);
  EXPECT_EQ(decide({basis, false, "md.gro"}, basis).action, Action::carry_on);
  EXPECT_EQ(decide({basis, true, "md.gro"}, basis).reason, "md.gro is gone");
  for (const Basis& other : {Basis{{"the image", "1"}, {"input tpr", "b"}}, Basis{{"the image", "1"}}}) {
    for (const bool succeeded : {true, false}) {
      EXPECT_EQ(decide({basis, succeeded}, other).action, Action::redo);
      EXPECT_EQ(decide({other, succeeded}, basis).reason, "input tpr has changed");
    }
  }
}

TEST(Reuse, OnlyATimingDependsOnTheProcessor) {
  const Task first{.facts = {.folder = "/a", .machine = {.cpu_model = "one"}}};
  const Task second{.facts = {.folder = "/b", .machine = {.cpu_model = "another"}}};
  EXPECT_EQ(basis_of({.command = {{"cat", "/a/x"}}}, {}, first, {}),
            basis_of({.command = {{"cat", "/b/x"}}}, {}, second, {}));
  EXPECT_NE(basis_of({.is_timing = true}, {}, first, {}), basis_of({.is_timing = true}, {}, second, {}));
}

}  // namespace
}  // namespace molrun
