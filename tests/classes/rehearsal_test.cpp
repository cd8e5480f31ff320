#include "classes/rehearsal.hpp"

#include "classes/limits.hpp"
#include "helpers/testing.hpp"

namespace molrun {
namespace {

TEST(Rehearsal, StudentsTakeTurnsAtWhatIsScarce) {
  const std::vector<classes::Stage> lab{{.seconds = 10, .cpus = 2}, {.seconds = 60, .cpus = 2, .gpus = 1}};
  EXPECT_EQ(simulate_class(lab, 1, 64, 8).last, 70);
  EXPECT_EQ(simulate_class(lab, 30, 64, 8).first, 70);
  EXPECT_EQ(simulate_class(lab, 30, 64, 8).last, 10 + 4 * 60) << "four rounds on eight GPUs";
  EXPECT_EQ(simulate_class(lab, 30, 4, 8).last, 15 * 70) << "two at a time on four CPUs";
  EXPECT_EQ(simulate_class(lab, 3, 1, 1).last, 3 * 70) << "a stage takes no more than there is";
}

TEST(ClassLimits, MemoryIsReadAsPeopleWriteIt) {
  for (const char* text : {"1536M", "1.5G", "1.5 GB", "1.5gib", "1536"}) {
    EXPECT_EQ(parse_memory(text), 1536 << 20) << text;
  }
  for (const char* text : {"", "G", "-1G", "1,5G", "lots"}) EXPECT_EQ(parse_memory(text), 0) << text;
}

}  // namespace
}  // namespace molrun
