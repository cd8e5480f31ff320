// The parts of a trajectory's analysis that need no GROMACS.
#include "analysis/trajectory/trajectory.hpp"

#include <fstream>
#include <random>
#include <set>

#include "analysis/formats/frame_writer.hpp"
#include "analysis/trajectory/box_tree.hpp"
#include "analysis/trajectory/clusters.hpp"
#include "analysis/trajectory/complexes.hpp"
#include "analysis/trajectory/elements.hpp"
#include "analysis/trajectory/system.hpp"
#include "analysis/trajectory/time_series.hpp"
#include "helpers/property.hpp"
#include "helpers/testing.hpp"
#include "report/analyses/trajectory_report.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

const Box skewed{{3, 0, 0}, {1, 2.8F, 0}, {-1, 1.4F, 2.4F}};

// Two chains of 40, side by side and each longer than the box. Their atoms are listed out of order.
Topology two_chains() {
  MoleculeKind chain{.atoms = std::vector<Atom>(40, {"C", "POL", 1, 0, 12})};
  Topology topology{
      .blocks = {{0, 2}}, .positions = std::vector<Vec3>(80), .box = skewed, .periodicity = "xyz"};
  for (std::uint32_t i = 0; i < 40; ++i) {
    const std::uint32_t atom = (i + 20) * 7 % 40;
    if (i > 0) chain.bonds.push_back({atom, (atom + 33) % 40});
    topology.positions[atom] = {0.1F * static_cast<float>(i), 0.03F * static_cast<float>(i), 1};
    topology.positions[40 + atom] = topology.positions[atom] + Vec3{0, 0, 0.3F};
  }
  topology.kinds = {chain};
  return topology;
}

TEST(Unwrapper, UndoesAnyWrapping) {
  const Topology topology = two_chains();
  expect_property([&] {
    auto wanted = *rc::gen::nonEmpty(rc::gen::container<AtomList>(rc::gen::inRange(0U, 80U)));
    wanted.insert(wanted.end(), {3, 43});
    std::vector<Vec3> positions = topology.positions;
    const auto times = [] { return static_cast<float>(*rc::gen::inRange(-2, 3)); };
    for (Vec3& position : positions) {
      position = position + times() * skewed.a + times() * skewed.b + times() * skewed.c;
    }
    const Unwrapper unwrapper(topology, wanted, Unwrapping::complexes, contacts_among(topology, {3, 43}));
    positions.resize(unwrapper.atoms_needed());
    unwrapper.make_whole(positions, skewed);
    for (const std::uint32_t atom : wanted) {
      RC_ASSERT(squared(positions.at(atom) - positions[0] -
                        (topology.positions[atom] - topology.positions[0])) < 1e-8F);
    }
  });
}

TEST(Unwrapper, NoticesAComplexThatHasComeApartAndABondThatCannotBe) {
  const Topology topology = two_chains();
  const Unwrapper unwrapper(topology, {3, 43}, Unwrapping::molecules, contacts_among(topology, {3, 43}));
  std::vector<Vec3> positions = topology.positions;
  EXPECT_FALSE(unwrapper.is_split(positions, skewed));
  for (std::size_t atom = 40; atom < 80; ++atom) positions[atom] = positions[atom] + skewed.c;
  unwrapper.make_whole(positions, skewed);
  EXPECT_TRUE(unwrapper.is_split(positions, skewed));
  positions[3].z += 1;
  EXPECT_THAT(complaint_of([&] { unwrapper.make_whole(positions, skewed); }),
              AllOf(HasSubstr("atom 4 (C of POL 1)"), HasSubstr("are bonded, but")));
}

TEST(Complexes, NoChainFollowsALigandThatLeaves) {
  Topology topology = two_chains();
  for (std::uint32_t atom = 0; atom < 40; ++atom) topology.kinds[0].atoms[atom].residue_index = atom;
  topology.kinds.push_back({.atoms = {{"C", "LIG", 1, 0, 12}}});
  topology.blocks.push_back({1, 1});
  topology.positions.push_back(topology.positions[3] + Vec3{0, 0, 0.15F});  // between the two
  const std::vector<Link> links = links_of_complex(topology, {3, 43, 80});
  ASSERT_EQ(links.size(), 2U);
  EXPECT_EQ(std::ranges::count(links, 80U, &Link::second), 1);
  EXPECT_EQ(std::ranges::count(links, 80U, &Link::first), 0);
}

TEST(Complexes, SolventAcrossTheBoxIsGatheredTogether) {
  const std::vector<Vec3> positions{{0.1F, 0, 0}, Vec3{-0.1F, 0, 0} + skewed.c, Vec3{0, 0.1F, 0} - skewed.b};
  for (const std::vector<char>& is_solvent : {std::vector<char>{1, 1, 1}, {0, 1, 1}}) {
    const std::vector<Vec3> together = gathered_together(positions, {0, 1, 2}, is_solvent, skewed);
    EXPECT_NEAR(norm(together[1] - together[0]), 0.2, 1e-5);
    EXPECT_NEAR(norm(together[2] - together[0]), std::sqrt(0.02), 1e-5);
  }
}

TEST(BoxTree, GivesTheDistancesThatAllPairsGive) {
  expect_property([] {
    const auto cloud = [] {
      std::vector<Vec3> points(*rc::gen::inRange(1U, 120U));
      const auto coordinate = [] { return static_cast<float>(*rc::gen::inRange(0, 40)) / 16; };
      for (Vec3& point : points) point = {coordinate(), coordinate(), coordinate()};
      return points;
    };
    const std::vector<Vec3> first = cloud();
    const std::vector<Vec3> second = cloud();
    const std::vector<Vec3> shifts{skewed.a, skewed.b, -1 * skewed.c};
    float shortest = INFINITY;
    float longest = 0;
    for (const Vec3 a : first) {
      for (const Vec3 b : first) longest = std::max(longest, norm(a - b));
      for (const Vec3 b : second) {
        for (const Vec3 shift : shifts) shortest = std::min(shortest, norm(b + shift - a));
      }
    }
    RC_ASSERT(std::abs(BoxTree(first).distance_to(BoxTree(second), shifts) - shortest) < 1e-5F);
    RC_ASSERT(std::abs(BoxTree(first).diameter() - longest) < 1e-5F);
  });
}

TEST(Elements, ComeFromTheFileOrElseFromNamesAndMasses) {
  const auto elements_of = [](std::vector<Atom> residue, bool has_masses) {
    complete_elements(residue, has_masses);
    Strings found;
    for (const Atom& atom : residue) found.push_back(atom.element + std::to_string(std::lround(atom.mass)));
    return join(found, " ");
  };
  const auto atom = [](const char* name, float mass, const char* element = "") {
    return Atom{name, name, 1, 0, mass, element};
  };
  EXPECT_EQ(elements_of({atom("CL1", 12), atom("BR", 11), atom("X1", NAN, "I"), atom("Si1", 32),
                         atom("CA", 12), atom("1HB", 1)},
                        false),
            "Cl35 Br80 I127 Si28 C12 H1");
  EXPECT_EQ(
      elements_of({atom("N", 14), atom("CA", 12, "CA"), atom("HG1", 1, "HG"), atom("SE", 32, "SE")}, false),
      "N14 C12 H1 Se79");
  EXPECT_EQ(elements_of({atom("CA", 12)}, false), "Ca40");
  EXPECT_EQ(elements_of({atom("SOD", 32)}, false), "Na23");
  EXPECT_EQ(elements_of({atom("H1", 3), atom("CB", 6), atom("CG", 15), atom("CAD", 12), atom("CL", 35.45F),
                         atom("MW", 0), atom("BB", 72)},
                        true),
            "H3 C6 C15 C12 Cl35 0 72");
}

TEST(Clusters, TheStructureWithMostNeighboursGoesFirst) {
  const std::vector<float> places{0, 5, 5.8F, 6.5F, 6.6F, 7.4F, 0.5F, 20};
  std::vector<float> matrix;
  for (const float a : places) {
    for (const float b : places) matrix.push_back(std::abs(a - b));
  }
  const std::vector<FrameCluster> clusters = find_clusters(matrix, places.size(), 1);
  ASSERT_EQ(clusters.size(), 4U);
  EXPECT_THAT(clusters[0].members, ElementsAre(1, 2, 3, 4));
  EXPECT_NEAR(clusters[0].spread, 2.3 / 3, 1e-6);
  EXPECT_THAT(clusters[1].members, ElementsAre(0, 6));
  EXPECT_EQ(clusters[2].centre, 5U);
  EXPECT_EQ(clusters[3].centre, 7U);
}

MeasureKind measure_named(const std::string& option) {
  return *std::ranges::find(measure_kinds(), option,
                            [](const MeasureKind& kind) { return kind.options[0].name; });
}

class Frames : public testing::Test, public Scratch {
 protected:
  void SetUp() override { NEED_SAMPLES(); }

  // The times of the frames, all of which are read.
  std::vector<double> read(const std::string& bytes, std::size_t atoms, FrameChoice choice = {}) {
    return read_parts({bytes}, atoms, choice);
  }

  std::vector<double> read_parts(const Strings& contents, std::size_t atoms, FrameChoice choice = {}) {
    std::vector<TrajectoryFile> files;
    for (const std::string& bytes : contents) {
      const std::string name(files.size() + 1, 't');
      std::ofstream(path() / name, std::ios::binary) << bytes;
      files.emplace_back(path() / name, name);
    }
    const TrajectoryParts parts(std::move(files));
    FrameWalk walk(parts, choice);
    std::vector<double> times;
    while (const auto frame = walk.next()) {
      parts[frame->part].read(*frame, std::min(atoms, frame->header.atoms), buffer);
      times.push_back(frame->header.time);
    }
    warnings = join(walk.warnings(), "\n");
    return times;
  }

  static std::string frames_at(const std::vector<double>& times) {
    std::string bytes;
    for (const double time : times) {
      append_xtc_frame(bytes, {.time = time, .positions = std::vector<Vec3>(1, {1, 1, 1})});
    }
    return bytes;
  }

  static std::string cobrotoxin(const std::string& extension) {
    return read_file(sample("gromacs/traj-mdanalysis/cobrotoxin" + extension));
  }

  std::string warnings;
  FrameBuffer buffer;  // of the last frame
};

TEST_F(Frames, AFileCutAnywhereGivesItsWholeFrames) {
  for (const char* extension : {".xtc", ".trr"}) {
    const std::string bytes = cobrotoxin(extension);
    EXPECT_THAT(read(bytes, 19385), ElementsAre(0, 50, 100));
    EXPECT_EQ(warnings, "");
    const TrajectoryFile file(path() / "t", "t");
    const std::uint64_t end = file.frame_after({})->end();
    for (const std::uint64_t more : {1U, 3U, 4U, 9U, 50U, 83U, 91U, 92U, 121U, 30000U}) {
      EXPECT_THAT(read(bytes.substr(0, end + more), 19385), ElementsAre(0));
      EXPECT_THAT(warnings, HasSubstr("cut short: its whole frames end with number 1"));
      EXPECT_THAT(read(bytes.substr(0, end + more) + std::string(bytes.size(), '\0'), 19385), ElementsAre(0));
      EXPECT_THAT(complaint_of([&] { read(bytes.substr(0, more), 19385); }),
                  HasSubstr("not one whole frame"));
    }
    EXPECT_EQ(read(bytes + std::string(5000, '\0'), 19385).size(), 3U);
    EXPECT_THAT(warnings, HasSubstr("cut short"));
  }
}

TEST_F(Frames, AreChosenByTimeAndStride) {
  const std::string bytes = read_file(sample("gromacs/lysozyme/frames.xtc"));
  EXPECT_THAT(read(bytes, 33876, {0.12, 0.36, 3}), ElementsAre(0.12F, 0.24F, 0.36F));
  EXPECT_EQ(read(read_file(sample("gromacs/traj-mdanalysis/adk_oplsaa.xtc")), 47681, {800, 900}).size(), 2U);
  EXPECT_THAT(complaint_of([&] { read(bytes, 33876, {.begin = 5}); }),
              HasSubstr("the last frame is at 0.76"));
  EXPECT_THAT(complaint_of([&] { read(bytes + "some text", 33876); }),
              HasSubstr("t: frame 21, after 0.76 ps: damaged"));
  EXPECT_EQ(read(bytes + "some text", 33876, {.end = 0.76}).size(), 20U);
}

TEST_F(Frames, EachTimeCountsOnce) {
  const std::string early = frames_at({0, 1, 2});
  const std::string late = frames_at({2, 3, 4});
  for (const Strings& parts : {Strings{early, late}, {late, early}, {early + late}}) {
    EXPECT_THAT(read_parts(parts, 1), ElementsAre(0, 1, 2, 3, 4));
    EXPECT_EQ(warnings, "");
    EXPECT_THAT(read_parts(parts, 1, {.begin = 1, .end = 3, .stride = 2}), ElementsAre(1, 3));
  }
  for (const Strings& parts : {Strings{early + frames_at({1, 2, 3})},
                               {early, frames_at({1, 2, 3})},
                               {early, frames_at({0, 1, 2, 3})}}) {
    EXPECT_THAT(read_parts(parts, 1), ElementsAre(0, 1, 2, 3));
    EXPECT_THAT(warnings, HasSubstr("add --all-frames"));
  }
  EXPECT_THAT(read_parts({early, early}, 1, {.end = 1, .keeps_repeats = true}), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(read(frames_at({0, 0, 0, 0}), 1), ElementsAre(0, 0, 0, 0));
  read_parts({early, frames_at({6, 7})}, 1);
  EXPECT_THAT(warnings, HasSubstr("is a part missing?"));
}

TEST_F(Frames, WhatIsWrittenIsReadBack) {
  expect_property([&] {
    const auto reach =
        *rc::gen::element(1, 210, 400'000);  // in thousandths of a nm, around the largest offset
    std::vector<Vec3> positions(*rc::gen::inRange(1U, 60U));
    const auto coordinate = [&] {
      return static_cast<float>(*rc::gen::resize(100, rc::gen::inRange(-reach, reach))) / 1000;
    };
    for (Vec3& position : positions) position = {coordinate(), coordinate(), coordinate()};
    positions.push_back({1, 1, 1});
    Strings files{"", "", dcd_header({.atoms = positions.size(), .first_step = 5, .timestep = 0.5}, 1)};
    append_xtc_frame(files[0], {.time = 2.5, .box = skewed, .positions = positions});
    append_trr_frame(files[1], {.time = 2.5, .box = skewed, .positions = positions});
    append_dcd_frame(files[2], skewed, positions);
    for (const std::string& bytes : files) {
      RC_ASSERT(read(bytes, positions.size()) == std::vector{2.5});
      for (std::size_t i = 0; i < positions.size(); ++i) {
        RC_ASSERT(norm(buffer.positions[i] - positions[i]) < 2e-4F);
      }
      RC_ASSERT(norm(TrajectoryFile(path() / "t", "t").frame_after({})->header.box.c - skewed.c) < 1e-5F);
    }
  });
}

TEST_F(Frames, NoDamageEndsInAnythingButAnError) {
  std::mt19937 random(1);
  const std::string whole = cobrotoxin(".xtc");
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes = whole;
    const std::size_t start = random() % (trial % 2 == 0 ? 100 : bytes.size() - 64);
    for (std::size_t i = 0; i < (trial % 2 == 0 ? 1U : 64U); ++i) {
      bytes[start + i] = static_cast<char>(random());
    }
    try {
      EXPECT_LE(read(bytes, 19385).size(), 3U);
    } catch (const Error&) {
      refused += trial % 2;
    }
  }
  EXPECT_GE(refused, 145) << "of 150 stretches of noise";
}

TEST_F(Frames, AMatrixThatWillNotFitIsRefusedWithAStrideThatDoes) {
  const TrajectoryParts file(sample("gromacs/lysozyme/frames.xtc"));
  const Topology topology{
      .kinds = {{.atoms = {{.mass = 1}}}}, .blocks = {{0, 33876}}, .positions = std::vector<Vec3>(33876)};
  TrajectoryJob job{.measures = {measure_named("rmsd-matrix")},
                    .settings = {.atoms = {{"select", {0, 1, 2}}, {"fit", {0, 1, 2}}}},
                    .free_bytes = 8500};
  Backend backend({});
  EXPECT_THAT(complaint_of([&] { analyze_trajectory(topology, file, job, backend); }),
              AllOf(HasSubstr("of 20 frames needs"), HasSubstr("--stride 3, which leaves 7 frames")));
  job.frames.stride = 3;
  const TrajectoryResult result = analyze_trajectory(topology, file, job, backend);
  EXPECT_EQ(std::get<HeatMap>(result.measures.at(0).section.plots.at("rmsd-matrix")).values.size(), 49U);
}

// A measure that molrun does not have: the distance between the two atoms of a selection of its own.
class TwoAtoms final : public TimeSeriesMeasure<1> {
 public:
  explicit TwoAtoms(const MeasureContext& context)
      : TimeSeriesMeasure("two", {"Two atoms", time_label, "nm"}, "nm"),
        atoms_(context.settings.atoms.at("two")) {}

 private:
  [[nodiscard]] std::array<double, 1> values_of(const FramePositions& frame) const override {
    return {std::sqrt(squared(frame.all[atoms_[0]] - frame.all[atoms_[1]]))};
  }

  AtomList atoms_;
};

TEST_F(Frames, ANewMeasureGetsThePositionsThatItAsksForAndIsReported) {
  const TrajectoryParts parts(sample("gromacs/lysozyme/frames.xtc"));
  const TrajectoryFile& file = parts[0];
  FrameBuffer last;
  Frame frame;
  while (const auto next = file.frame_after(frame)) frame = *next;
  file.read(frame, 33876, last);
  // Two atoms on opposite sides of the box are made one molecule.
  const auto [left, right] =
      std::ranges::minmax_element(std::span(last.positions).first(33876), {}, &Vec3::x);
  const Link link{static_cast<std::uint32_t>(&*left - last.positions.data()),
                  static_cast<std::uint32_t>(&*right - last.positions.data())};
  const Topology topology{.kinds = {{.atoms = std::vector<Atom>(33876), .ties = {link}}},
                          .blocks = {{0, 1}},
                          .positions = std::vector<Vec3>(33876)};
  const Vec3 stored = *left - *right;
  const Vec3 whole = nearest_image(stored, frame.header.box);
  ASSERT_GT(squared(stored), squared(whole) + 1);

  Backend backend({.threads = 3});
  for (const auto& [input, offset] :
       {std::pair(MeasureInput::stored, stored), {MeasureInput::whole, whole}}) {
    const MeasureKind kind{
        .options = {{"two", OptionType::selection}}, .input = input, .create = create_measure<TwoAtoms>};
    const TrajectoryJob job{.measures = {kind}, .settings = {.atoms = {{"two", {link.first, link.second}}}}};
    const AnalysisReport report = trajectory_report(analyze_trajectory(topology, parts, job, backend));
    EXPECT_NEAR(number_in(report.metrics, "two_last").value(), std::sqrt(squared(offset)), 1e-5);
    EXPECT_THAT(keys_of(report.files), ElementsAre("two.svg", "two.xvg"));
    EXPECT_EQ(report.document.sections.at(0).title, "Two atoms");
  }
}

TEST(Measures, EachHasOptionsOfItsOwnAndAHintIfItIgnoresSelect) {
  std::set<std::string> names{"select", "fit"};
  for (const MeasureKind& kind : measure_kinds()) {
    ASSERT_FALSE(kind.options.empty());
    for (const MeasureOption& option : kind.options) {
      EXPECT_TRUE(names.insert(option.name).second) << option.name;
    }
    EXPECT_EQ(kind.instead_of_select.empty(), kind.follows_select()) << kind.options[0].name;
  }
}

}  // namespace
}  // namespace molrun
