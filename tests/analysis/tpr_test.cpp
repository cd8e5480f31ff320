#include "analysis/formats/tpr.hpp"

#include "helpers/testing.hpp"

namespace molrun {
namespace {

TprHeader header_of(const fs::path& file) {
  return parse_tpr_header(read_head(file, 4096), fs::file_size(file));
}

TEST(Tpr, ReadsEveryRelease) {
  NEED_SAMPLES();
  EXPECT_EQ(header_of(sample("gromacs/adh/topol.tpr")).atoms, 95561);
  EXPECT_EQ(header_of(sample("gromacs/adh/topol.tpr")).release, "2018.4");
  EXPECT_EQ(header_of(sample("gromacs/lysozyme/md.tpr")).atoms, 33876);
  EXPECT_EQ(header_of(sample("gromacs/lysozyme/md2026.tpr")).atoms, 33876);
  for (const char* release :
       {"4.5_s", "4.6_s", "5.1_s", "2016_s", "2018_s", "2020_d", "2020_s", "2022_s", "2023_s"}) {
    EXPECT_EQ(header_of(sample(join({"gromacs/traj-chemfiles/gmx_v", release, ".tpr"}, ""))).atoms, 293)
        << release;
  }
}

TEST(Tpr, RefusesAFileCutAnywhere) {
  NEED_SAMPLES();
  const std::string whole = read_file(sample("gromacs/lysozyme/md.tpr"));
  for (std::size_t size = 0; size < 200; ++size) {
    EXPECT_THAT(complaint_of([&] { parse_tpr_header(whole.substr(0, size), size); }), HasSubstr(".tpr file"))
        << size;
  }
  EXPECT_THAT(complaint_of([&] { parse_tpr_header(whole, whole.size() - 4); }), HasSubstr("cut short"));
  EXPECT_THAT(complaint_of([&] { parse_tpr_header(read_head(sample("gromacs/adh/topol.tpr"), 4096), 5000); }),
              HasSubstr("cut short"));
}

TEST(Tpr, RefusesOtherFiles) {
  for (const std::string& text :
       {std::string("ATOM      1  N   LYS A   1"), std::string(100, '\0'), std::string(100, '\xff')}) {
    EXPECT_THAT(complaint_of([&] { parse_tpr_header(text, text.size()); }),
                HasSubstr("not a GROMACS .tpr file"));
  }
}

}  // namespace
}  // namespace molrun
