#include "analysis/parallel.hpp"

#include <thread>

#include "helpers/testing.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

// Every third piece is slow, so that later ones overtake it.
std::vector<int> merged_by(int threads, const std::function<void(int)>& work) {
  int next = 0;
  std::vector<int> merged;
  run_pipeline(threads, [&] {
    const auto piece = std::make_shared<int>();
    return PipelineStages{
        .take = [&, piece] { return (*piece = next++) < 8; },
        .work =
            [&, piece] {
              std::this_thread::sleep_for(std::chrono::milliseconds(*piece % 3 == 0 ? 5 : 0));
              work(*piece);
            },
        .merge = [&, piece] { merged.push_back(*piece); }};
  });
  return merged;
}

TEST(Pipeline, MergesInOrderAndFailsWithTheEarliestFault) {
  for (const int threads : {1, 2, 16}) {
    EXPECT_THAT(merged_by(threads, [](int) {}), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
    const auto failing = [](int piece) {
      if (piece >= 3) fail(Fault::usage, "piece " + std::to_string(piece));
    };
    EXPECT_THAT(complaint_of([&] { merged_by(threads, failing); }), HasSubstr("piece 3"));
  }
}

}  // namespace
}  // namespace molrun
