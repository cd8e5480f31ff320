// Every form of the kernels against the plainest way to get the same answer.
#include <numeric>
#include <random>

#include "analysis/kernels/backend.hpp"
#include "analysis/kernels/cpu/cpu.hpp"
#include "analysis/kernels/gpu/driver.hpp"
#include "analysis/kernels/packing.hpp"
#include "analysis/kernels/pair_search.hpp"
#include "analysis/kernels/surface_dots.hpp"
#include "analysis/kernels/trial.hpp"
#include "analysis/superposition.hpp"
#include "helpers/faulty_kernels.hpp"
#include "helpers/testing.hpp"
#include "stand_in/controls.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

const Box dodecahedron{{3, 0, 0}, {0, 3, 0}, {1.5, 1.5, 2.125}};

// In steps of 1/64, so that no squared distance depends on rounding. They lie in and around the box.
std::vector<Vec3> points(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  const auto coordinate = [&] { return static_cast<float>(random() % 320) / 64 - 1; };
  std::vector<Vec3> all(count);
  for (Vec3& point : all) point = {coordinate(), coordinate(), coordinate()};
  return all;
}

float plain_distance(Vec3 a, Vec3 b, const Box& box) {
  float least = squared(a - b);
  for (int n = 0; n < 7 * 7 * 7 && volume(box) > 0; ++n) {
    const auto times = [](int index) { return static_cast<float>(index % 7 - 3); };
    least = std::min(least, squared(a - b + times(n) * box.a + times(n / 7) * box.b + times(n / 49) * box.c));
  }
  return std::sqrt(least);
}

GpuCode stand_in_code() {
  return {GpuApi::hip, build_folder() / "stand-in/lib/libamdhip64.so.6",
          build_folder() / "hip-kernels.hsaco"};
}

class EachKernels : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    stand_in::controls() = {.backwards = GetParam() == "gpu_backwards"};
    if (GetParam().starts_with("gpu")) {
      all.push_back(gpu_kernels(stand_in_code(), 3, GetParam() == "gpu_streaming" ? 20'000 : SIZE_MAX));
    } else {
      all = cpu_kernels(3);
    }
  }

  void TearDown() override {
    if (GetParam() == "gpu_streaming" && !IsSkipped()) {
      EXPECT_GT(stand_in::controls().launches, 2);
    }
  }

  void expect_histogram(const std::vector<Vec3>& first, const std::vector<Vec3>& second,
                        const PairSearch& search, float bin) {
    std::vector<std::uint64_t> expected(static_cast<std::size_t>(search.cutoff / bin));
    for (const Vec3 a : first) {
      for (const Vec3 b : second) {
        const float distance = plain_distance(a, b, dodecahedron);
        if (distance == 0 || distance >= search.cutoff) continue;
        ++expected[std::min(static_cast<std::size_t>(std::lround(distance / bin)), expected.size() - 1)];
      }
    }
    for (const auto& kernels : all) {
      std::vector<std::uint64_t> counts(expected.size());
      kernels->count_distances(search, bin, counts);
      EXPECT_EQ(counts, expected) << kernels->name();
    }
  }

  std::vector<std::unique_ptr<Kernels>> all;
};
INSTANTIATE_TEST_SUITE_P(On, EachKernels, testing::Values("cpu", "gpu", "gpu_backwards", "gpu_streaming"),
                         [](const auto& test) { return test.param; });

TEST_P(EachKernels, CountDistancesInATriclinicBox) {
  const std::vector<Vec3> first = points(260, 1);
  const std::vector<Vec3> second = points(150, 2);
  expect_histogram(first, first, search_within(first, 1.45F, dodecahedron), 1.0F / 64);
  expect_histogram(first, second, search_between(first, second, 0.7F, dodecahedron), 1.0F / 64);
}

TEST_P(EachKernels, CountInMoreBinsThanSharedMemoryHas) {
  if (GetParam() == "gpu_streaming") GTEST_SKIP() << "the bins alone are more than its memory";
  const std::vector<Vec3> some = points(90, 3);
  expect_histogram(some, some, search_within(some, 1.45F, dodecahedron), 1.0F / 4096);
}

TEST_P(EachKernels, FindTheClosePairsOfACrowd) {
  std::vector<Vec3> crowd = points(500, 4);
  std::fill_n(crowd.begin(), 100, Vec3{1, 1, 1});  // more than a patch takes
  std::vector<PointPair> expected;
  for (std::uint32_t i = 0; i < crowd.size(); ++i) {
    for (std::uint32_t j = i + 1; j < crowd.size(); ++j) {
      if (plain_distance(crowd[i], crowd[j], {}) <= 0.75F) expected.push_back({i, j});
    }
  }
  for (const auto& kernels : all) {
    EXPECT_EQ(close_atoms(search_within(crowd, 0.75F), *kernels), expected) << kernels->name();
  }
}

TEST_P(EachKernels, GiveTheRmsdsOfExplicitFits) {
  for (const std::size_t atoms : {1U, 2U, 53U, 250U}) {
    std::vector<std::vector<Vec3>> structures;
    for (unsigned seed = 0; seed < (atoms == 53 ? 70U : 7U); ++seed) {
      structures.push_back(points(atoms, seed));
    }
    structures[1] = structures[2] = structures[3] = structures[0];
    for (Vec3& point : structures[2]) point = {point.y + 5, -point.x, point.z};  // turned
    for (Vec3& point : structures[3]) point.x = -point.x;                        // mirrored
    structures[6] = structures[3];  // close to another, and far from the first
    structures[6][0].y += 0.001F;
    for (Vec3& point : structures[4]) point.z = 0;
    for (Vec3& point : structures[5]) point = {point.x, point.x, 0};
    std::vector<float> masses(atoms, 12);
    masses[0] = 32;
    Ensemble ensemble;
    for (const auto& structure : structures) add_structure(ensemble, structure, masses);
    for (const auto& kernels : all) {
      std::vector<float> matrix(structures.size() * structures.size(), -1);
      kernels->rmsd_matrix(ensemble, matrix);
      for (std::size_t k = 0; k < matrix.size(); ++k) {
        const std::vector<Vec3>& target = structures[k / structures.size()];
        std::vector<Vec3> moved = structures[k % structures.size()];
        const Fit fit = fit_onto(target, moved, masses);
        for (Vec3& point : moved) point = fit.apply(point);
        ASSERT_NEAR(matrix[k], rmsd_between(target, moved, masses), 2e-5)
            << kernels->name() << ", " << atoms << " atoms, cell " << k;
      }
    }
  }
}

TEST_P(EachKernels, FindTheHydrogenBondsAndTheBuriedDotsOfACrowd) {
  const std::vector<Vec3> atoms = points(600, 5);
  const PairSearch search = search_between(atoms, atoms, 0.6F, dodecahedron);
  const auto radius_of = [](std::size_t atom) { return 0.3F - 0.013F * static_cast<float>(atom % 5); };
  std::vector<float> radii;
  for (const std::uint32_t atom : search.atoms) radii.push_back(radius_of(atom));
  std::vector<std::uint32_t> expected_dots(atoms.size());
  std::size_t expected_bonds = 0;
  for (std::size_t at = 0; at < atoms.size() * atoms.size(); ++at) {
    const std::size_t point = at / atoms.size();
    const Vec3 offset = shortest_image(atoms[at % atoms.size()] - atoms[search.atoms[point]], dodecahedron);
    if (squared(offset) == 0 || norm(offset) > 0.6F) continue;
    expected_bonds += offset.z > 0.87F * norm(offset) ? 1U : 0U;
    for (unsigned i = 0; i < dots_on_a_sphere; ++i) {
      if (norm(radii[point] * surface_dots()[i] - offset) < radius_of(at % atoms.size())) {
        expected_dots[point] |= 1U << i;
      }
    }
  }
  for (const auto& kernels : all) {
    EXPECT_EQ(kernels->hydrogen_bonds(search, std::vector<Vec3>(atoms.size(), {0, 0, 1}), 0.87F).size(),
              expected_bonds);
    std::vector<std::uint32_t> dots(atoms.size());
    kernels->bury_dots(search, radii, dots);
    EXPECT_EQ(dots, expected_dots) << kernels->name();
  }
}

TEST_P(EachKernels, AddTheDotProductsOfVectors) {
  constexpr std::size_t count = 71;
  constexpr std::size_t length = 261;
  const std::vector<Vec3> numbers = points(count * length / 3, 6);
  const std::span<const float> vectors(&numbers[0].x, count * length);
  for (const auto& kernels : all) {
    std::vector<double> sums(count * count, 1);
    kernels->add_dot_products(vectors, count, sums);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = i; j < count; ++j) {
        const auto row = vectors.subspan(i * length, length);
        ASSERT_NEAR(sums[i * count + j],
                    std::inner_product(row.begin(), row.end(), &vectors[j * length], 1.0), 1e-3);
      }
    }
  }
}

TEST_P(EachKernels, CountSimilarSequences) {
  for (const std::size_t columns : {9U, 32U, 201U}) {
    const Strings rows = mutants(203, columns);
    Sequences sequences;
    std::vector<std::uint32_t> expected;
    for (const std::string& row : rows) {
      add_sequence(sequences, row);
      expected.push_back(
          static_cast<std::uint32_t>(std::ranges::count_if(rows, [&](const std::string& other) {
            return std::inner_product(row.begin(), row.end(), other.begin(), 0U, std::plus(),
                                      std::not_equal_to()) <= columns / 5;
          })));
    }
    for (const auto& kernels : all) {
      EXPECT_EQ(kernels->count_similar(sequences, static_cast<std::uint32_t>(columns / 5)), expected)
          << kernels->name();
    }
  }
}

TEST(GpuDriver, NoFailedCallGoesUnnoticed) {
  const Trial trial = make_trial({30, 0.4F, 3, 4, 5, 6});
  const auto cpu = std::move(cpu_kernels(1).front());
  int calls = 0;
  const auto work = [&] {
    const auto gpu = gpu_kernels(stand_in_code(), 1);
    require_agreement(*gpu, *cpu, trial);
    calls = stand_in::controls().calls;
  };
  stand_in::controls() = {};
  work();
  ASSERT_GT(calls, 30);
  for (int call = 0; call < calls; ++call) {
    stand_in::controls() = {.failing_call = call};
    EXPECT_THAT(complaint_of(work), AllOf(HasSubstr("planned fault"), HasSubstr("--device cpu"))) << call;
  }
}

TEST(GpuDriver, KeepsWithinTheMemoryThatIsFree) {
  const auto cpu = std::move(cpu_kernels(1).front());
  const auto try_with = [&](std::size_t memory) {
    stand_in::controls() = {.memory = memory};
    require_agreement(*gpu_kernels(stand_in_code(), 1), *cpu, make_trial({60, 0.5F, 20, 100, 40, 90}));
  };
  EXPECT_NO_THROW(try_with(30'000));
  EXPECT_THAT(complaint_of([&] { try_with(3'000); }), HasSubstr("too little free memory"));
}

TEST(GpuModule, OneThatIsCutShortIsRefused) {
  Scratch scratch;
  const std::string whole = read_file(stand_in_code().module);
  for (const std::size_t size : {0UL, 30UL, 100UL, 5000UL, whole.size() - 1}) {
    const fs::path module = scratch.write("cut", whole.substr(0, size));
    EXPECT_THAT(complaint_of([&] { targets_in(module); }), HasSubstr("is not a whole bundle")) << size;
  }
}

TEST(Trial, AGpuThatIsOffByOneIsCaught) {
  for (const std::string fault : FaultyKernels::faults) {
    FaultyKernels gpu(fault);
    EXPECT_THAT(complaint_of([&] { require_agreement(gpu, *cpu_kernels(1).front(), small_trial()); }),
                HasSubstr("disagree on " + fault));
  }
}

TEST(Backend, TakesAGpuOnlyWhereItGainsAndSaysWhyNot) {
  const BackendOptions options{DeviceChoice::automatic, 1, stand_in_code};
  stand_in::controls() = {};
  Backend backend(options);
  backend.for_rmsds(1e4, 400);
  EXPECT_THAT(backend.describe(), AllOf(HasSubstr("1 CPU thread"), HasSubstr("would gain nothing")));
  EXPECT_EQ(stand_in::controls().calls, 0);
  EXPECT_EQ(backend.for_rmsds(1e9, 400).name(), "GPU stand-in");
  EXPECT_GE(stand_in::controls().launches, 4) << "it is checked first";

  stand_in::controls() = {.gpus = 0};
  Backend without(options);
  EXPECT_THAT(without.for_sequences(1e12, 300).name(), HasSubstr("CPU"));
  EXPECT_THAT(without.describe(), HasSubstr("since the GPU's runtime sees no GPU"));
}

}  // namespace
}  // namespace molrun
